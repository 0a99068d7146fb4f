"""Reading and writing YAML so that what an edit does not touch stays as it was typed."""

from difflib import SequenceMatcher
from itertools import takewhile
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import RoundTripConstructor
from ruamel.yaml.representer import RoundTripRepresenter
from ruamel.yaml.scalarstring import ScalarString


class _TypedScalar(ScalarString):
    """Text that YAML takes for a number, a date or a truth value. As that, `+49` would be saved as `49`."""

    yaml_tag: Any


class _Constructor(RoundTripConstructor):
    def construct_typed(self, node: Any) -> _TypedScalar:
        scalar: _TypedScalar = _TypedScalar(node.value, anchor=node.anchor)
        scalar.yaml_tag = node.tag
        return scalar


class _Representer(RoundTripRepresenter):
    def represent_typed(self, scalar: _TypedScalar) -> Any:
        return self.represent_scalar(scalar.yaml_tag, str(scalar), anchor=scalar.yaml_anchor(any=True))


for _kind in ("bool", "int", "float", "timestamp"):
    _Constructor.add_constructor(f"tag:yaml.org,2002:{_kind}", _Constructor.construct_typed)
_Representer.add_representer(_TypedScalar, _Representer.represent_typed)


def round_trip_yaml() -> YAML:
    yaml = YAML()
    yaml.Constructor, yaml.Representer = _Constructor, _Representer
    yaml.preserve_quotes, yaml.width = True, 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml


def with_lost_headings(old: str, new: str) -> str:
    """Put back the comments that stood above a line that stays.

    ruamel.yaml hangs a comment on the value before it, so it goes when that value is removed.
    """
    before, after = old.splitlines(), new.splitlines()
    old_lines, new_lines = ([line.strip() for line in lines] for lines in (before, after))
    if not (lost := {line for line in old_lines if line.startswith("#")} - set(new_lines)):
        return new
    for change, start, end, _, place in reversed(SequenceMatcher(None, old_lines, new_lines).get_opcodes()):
        tail = list(takewhile(lambda it: it.strip() in lost or it in ("", "---"), before[start:end][::-1]))
        if change != "equal" and any(line.strip() in lost for line in tail):
            after[place:place] = reversed(tail)
    return "\n".join([*after, ""])
