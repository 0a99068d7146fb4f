"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

DEFAULT_CONFIG = Path("wavewarden.yaml")

ConfigFile = Annotated[
    Path, typer.Option("--config", envvar="WAVEWARDEN_CONFIG", metavar="FILE", help="The configuration file.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON lines in place of a summary.")]
