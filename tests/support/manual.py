"""The manual's pages, and the configuration examples in them."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = {
    page: page.read_text(encoding="utf-8")
    for page in [ROOT / "README.md", ROOT / "DOCS.md", *ROOT.glob("docs/**/*.md")]
}
EXAMPLES = [
    pytest.param(example, id=f"{page.stem}-{number}")
    for page, text in sorted(PAGES.items())
    for number, example in enumerate(re.findall(r"```yaml\n(.*?)```", text, re.DOTALL))
]
