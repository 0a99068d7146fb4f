"""No input may crash a parser or put NaN in a window. `fuzz.py` searches deeper with the same targets."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.csi.targets import TARGETS


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", TARGETS)
@settings(max_examples=150)
@given(data=st.data())
def test_damaged_input_is_read_or_refused(name, data):
    target, seeds = TARGETS[name]
    content = bytearray(data.draw(st.sampled_from(seeds)))
    edits = st.tuples(st.integers(0, len(content)), st.sampled_from([0, 1, 4, 10_000]), st.binary(max_size=4))
    for start, length, replacement in data.draw(st.lists(edits, max_size=4)):
        content[start : start + length] = replacement
    target(bytes(content))
