"""What a page must know of the configuration to build its views."""

from dataclasses import asdict

from wavewarden.console.floor_plan import lay_out
from wavewarden.console.settings.routes import is_first_run
from wavewarden_schemas.config.root import Config


def describe_home(config: Config) -> dict[str, object]:
    return {
        "first_run": is_first_run(config),
        "alarm": config.alarm is not None,
        "modes": config.alarm.modes.offered if config.alarm else [],
        "areas": list(config.alarm.areas) if config.alarm else [],
        "walks": config.walks is not None,
        "supervision": bool(config.walks and config.walks.supervision),
        "links": list(config.links),
        "tags": list(config.tags),
        "plan": asdict(lay_out(config)),
    }
