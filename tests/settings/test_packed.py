"""Packed history reads like the list that it stands for, in far less memory."""

import tracemalloc

from hypothesis import given
from hypothesis import strategies as st

from wavewarden.setup.init.packed import PackedRows

ROWS = st.lists(st.tuples(st.floats(allow_nan=False), st.sampled_from("abc"), st.sampled_from(["on", None])))


@given(ROWS, st.slices(8))
def test_packed_rows_read_like_a_list(rows, part):
    packed = PackedRows(iter(rows), tuple)
    assert (list(packed), len(packed), packed[part]) == (rows, len(rows), rows[part])


def test_a_row_takes_under_sixteen_bytes():
    tracemalloc.start()
    try:
        packed = PackedRows(((it / 3, f"sensor_{it % 50}", "on") for it in range(20_000)), tuple)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 16 * len(packed)
