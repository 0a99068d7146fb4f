"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from wavewarden_schemas.method import Method as Method

DEFAULT_CONFIG = Path("wavewarden.yaml")

ConfigFile = Annotated[
    Path, typer.Option("--config", envvar="WAVEWARDEN_CONFIG", metavar="FILE", help="The configuration file.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON lines in place of a summary.")]
TimeZone = Annotated[
    str | None,
    typer.Option(metavar="ZONE", help="The home's time zone, such as Europe/Paris. By default the system's."),
]
