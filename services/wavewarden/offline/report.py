"""An HTML report in one file: text, tables and plots, with no script and no outside resource."""

import base64
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from wavewarden.storage.files import write_atomically

if TYPE_CHECKING:
    from matplotlib.axes import Axes

T = TypeVar("T")

Cell = str | int | float | None
"""Floats are shown with one decimal, and None as a dash."""

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2430 }
body { max-width: 52rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem }
table { display: block; overflow-x: auto; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .8rem; border-bottom: 1px solid #d8dde5; text-align: right }
th:first-child, td:first-child { text-align: left }
figure { margin: 1.5rem 0 }
figcaption { color: #566173; font-size: .9rem }
img { max-width: 100% }
"""
_PLOT_STYLE = {
    "text.parse_math": False,  # users' names may hold dollar signs
    "axes.grid": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.alpha": 0.3,
    "legend.frameon": False,
}


class HtmlReport:
    """Builds a page part by part. Everything is escaped, so users' names stay text."""

    def __init__(self, title: str) -> None:
        self._title = escape(title)
        self._parts = [f"<h1>{self._title}</h1>"]

    def heading(self, text: str) -> None:
        self._parts.append(f"<h2>{escape(text)}</h2>")

    def text(self, text: str) -> None:
        self._parts.append(f"<p>{escape(text)}</p>")

    def table(self, columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
        lines = [_row("th", columns), *(_row("td", row) for row in rows)]
        self._parts.append(f"<table>{''.join(lines)}</table>")

    @contextmanager
    def plot(self, caption: str, x: str = "", y: str = "") -> Iterator["Axes"]:
        """Axes to draw on. What is given a label goes into a legend."""
        from matplotlib import rc_context
        from matplotlib.figure import Figure

        with rc_context(_PLOT_STYLE):  # type: ignore[arg-type]
            figure = Figure(figsize=(7.5, 3.8), layout="constrained")
            axes = figure.add_subplot(xlabel=x, ylabel=y)
            yield axes
            if axes.get_legend_handles_labels()[0]:
                figure.legend(loc="outside right upper")
            figure.savefig(image := io.BytesIO(), format="svg", metadata={"Date": None})
        source, caption = base64.b64encode(image.getvalue()).decode(), escape(caption)
        self._parts.append(
            f'<figure><img alt="{caption}" src="data:image/svg+xml;base64,{source}">'
            f"<figcaption>{caption}</figcaption></figure>"
        )

    def save(self, path: Path) -> None:
        head = (
            '<!doctype html><html lang="en"><meta charset="utf-8">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            f"<title>{self._title}</title><style>{_STYLE}</style>"
        )
        write_atomically(path, "\n".join((head, *self._parts, "</html>")).encode())


def text_table(columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    """The same table as `HtmlReport.table` makes, for a terminal."""
    lines = [list(columns), *([_shown(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join((line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:]))) for line in lines
    )


def progress(items: Sequence[T], description: str) -> Iterable[T]:
    """The items, with a progress bar on standard error if that is a terminal."""
    from rich.console import Console
    from rich.progress import track

    screen = Console(stderr=True)
    return track(items, description, console=screen, transient=True, disable=not screen.is_terminal)


def _row(tag: str, cells: Sequence[Cell]) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(_shown(cell))}</{tag}>' for cell in cells)}</tr>"


def _shown(cell: Cell) -> str:
    return "-" if cell is None else f"{cell:.1f}" if isinstance(cell, float) else str(cell)
