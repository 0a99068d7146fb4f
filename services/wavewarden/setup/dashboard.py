"""The dashboard as a file to paste, for a house without the bridge or a user who wants a copy."""

import yaml

from wavewarden.errors import UsageError
from wavewarden.home_assistant.dashboard import Dashboard, all_devices
from wavewarden_schemas.config.root import Config

_HEADER = """\
# Written by `wavewarden dashboard`. In Home Assistant, add a dashboard under Settings > Dashboards,
# open it, press the pencil, choose Raw configuration editor in the menu, and paste this file.
"""


class _BlockTextDumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)

    def ignore_aliases(self, data: object) -> bool:
        return True


def dashboard_file(config: Config, *, keypad: bool) -> str:
    if not all_devices(config):
        raise UsageError("the configuration makes no entities; add links, tags, walks or `alarm:`")
    if not config.home_assistant.discovery:
        raise UsageError("home_assistant.discovery is off, so there are no entities to show; turn it on")
    document = Dashboard(config, keypad).document()
    return _HEADER + yaml.dump(document, Dumper=_BlockTextDumper, sort_keys=False, allow_unicode=True)
