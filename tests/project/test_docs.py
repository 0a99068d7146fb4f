"""The manual's examples load and its links lead somewhere."""

import re
import textwrap

import pytest

from tests.support.manual import EXAMPLES, PAGES, ROOT
from wavewarden.config.loader import load_config


@pytest.mark.parametrize("example", EXAMPLES)
def test_configuration_examples_load(tmp_path, example):
    (file := tmp_path / "wavewarden.yaml").write_text(textwrap.dedent(example), encoding="utf-8")
    assert load_config(file, {}).model_fields_set


def anchors(page):
    headings = re.findall(r"^#+ (.*)", PAGES[page], re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page, text in PAGES.items():
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", text):
            target = (page.parent / path).resolve() if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_the_readme_lists_every_page():
    assert [
        page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in PAGES[ROOT / "README.md"]
    ] == []
