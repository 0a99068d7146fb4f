"""A name has one meaning in the whole source."""

import re
from collections import Counter

from tests.support.house import wavewarden_process
from tests.support.manual import ROOT

SOURCE = [*ROOT.glob("services/**/*.py"), *ROOT.glob("schemas/**/*.py")]


def test_no_two_public_classes_or_constants_share_a_name():
    declaration = re.compile(r"^class ([A-Z]\w+)|^([A-Z][A-Z0-9_]+)(?::.*)? = ", re.MULTILINE)
    names = Counter("".join(it) for file in SOURCE for it in declaration.findall(file.read_text("utf-8")))
    assert len(names) > 300
    assert [name for name, count in names.items() if count > 1] == []


def test_the_changelog_starts_with_this_version():
    newest = re.search(r"^## (.*)", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.MULTILINE)[1]
    assert wavewarden_process("--version").stdout == f"wavewarden {newest}\n"
