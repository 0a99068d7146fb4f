"""The manual's examples load and its links lead somewhere."""

import re
import textwrap
from pathlib import Path

import pytest

from wavewarden.config.loader import load_config

ROOT = Path(__file__).parents[2]
PAGES = {page: page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]}
EXAMPLES = [
    pytest.param(example, id=f"{page.stem}-{number}")
    for page, text in sorted(PAGES.items())
    for number, example in enumerate(re.findall(r"```yaml\n(.*?)```", text, re.DOTALL))
]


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
