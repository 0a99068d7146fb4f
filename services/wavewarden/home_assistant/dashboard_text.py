"""The dashboard's Markdown cards, as templates of Home Assistant."""

import json
from collections.abc import Mapping
from string import Template

from wavewarden.home_assistant.recorder import EXCLUSION
from wavewarden_schemas.names import SourceId

NO_KEYPAD = f"""\
**Home Assistant would record every code typed into its own keypad.** So use Wavewarden's console. \
To have the keypad here, add this to `configuration.yaml` and restart Home Assistant:

```yaml
{EXCLUSION}
```
"""

# It keeps names and causes from being read as Markdown or HTML.
_AS_TEXT = "{% macro text(words) %}{% for letter in words %}&#{{ letter | ord }};{% endfor %}{% endmacro %}\n"

_STATUS = Template("""\
{% if not has_value('$heartbeat') %}**The alarm is not running.** Look at Wavewarden's log.
{% else %}{% if state_attr('$panel', 'cause') %}**Cause:** {{ text(state_attr('$panel', 'cause')) }}
{% endif %}
**Latest:** {{ text(state_attr('$event', 'detail') or 'nothing yet') }}
{% set reasons = is_state('$panel', 'disarmed') and state_attr('$ready', 'not_ready') or {} -%}
{% for reason in reasons.values() | unique %}
**Not ready:** {{ text(reason) }}
{% endfor %}{% for trouble in state_attr('$trouble', 'troubles') or [] %}
**Trouble:** {{ text(trouble.detail) }}
{% endfor %}{% endif %}
""")

_SENSORS = Template("""\
{% for source, name, quiet in $rows %}
**{{ text(name) }}:** {% if not has_value('$ready') -%}
unknown{% elif source in (state_attr('$ready', 'unknown_sensors') or []) -%}
unknown{% elif source in (state_attr('$ready', 'open_sensors') or []) -%}
open{% elif source in (state_attr('$trouble', 'troubles') or []) | map(attribute='subject') -%}
in trouble{% else %}{{ quiet }}{% endif %}
{% endfor %}
""")


def status(ids: Mapping[str, str]) -> str:
    """Home Assistant says nothing when a command is refused, so the latest event stands under the panel."""
    return _AS_TEXT + _STATUS.substitute(ids)


def sensors(kinds: Mapping[str, str], ready: str, trouble: str) -> str:
    """The sensors that Home Assistant has no entity for, as the panel's attributes tell of them."""
    rows = [
        (
            SourceId.of("sensor", name),
            name.replace("_", " ").strip().capitalize(),
            "closed" if kind in ("door", "window") else "working",
        )
        for name, kind in kinds.items()
    ]
    return _AS_TEXT + _SENSORS.substitute(
        rows=json.dumps(rows, ensure_ascii=False), ready=ready, trouble=trouble
    )
