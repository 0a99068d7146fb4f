"""The parts of the `alarm` section that arm and disarm: keypads, buttons and the trial."""

from collections.abc import Collection, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, SecretStr, field_validator, model_validator

from wavewarden_schemas.config.base import Section, SettingError, TopicName
from wavewarden_schemas.config.broker import HomeAssistant
from wavewarden_schemas.names import EntityId, Name

ButtonAction = Literal["toggle", "arm_away", "arm_home", "arm_night", "arm_vacation", "disarm", "panic"]
Word = Annotated[str, Field(min_length=1, max_length=64)]


class Keypad(Section):
    """A Zigbee keypad in Zigbee2MQTT."""

    device: TopicName
    """Its topic in Zigbee2MQTT, such as `zigbee2mqtt/hall_keypad`."""
    area: Name | None = None
    """The area that it arms and shows. By default, all."""


class AlarmButton(Section):
    """An NFC tag or a button that acts for a user, with no code. Give `nfc_tag`, `entity` or `device`."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    action: ButtonAction = "toggle"
    """What it does. `toggle` arms away when disarmed, and disarms otherwise."""
    user: Word | None = None
    """Whose rights and name it uses. Only `panic` needs none."""
    area: Name | None = None
    """The area that it acts on. By default, all."""
    nfc_tag: SecretStr | None = None
    """The tag's ID, as Home Assistant lists it under Settings > Tags."""
    entity: EntityId | None = None
    """A button in Home Assistant: an `event`, `input_button`, `button` or `binary_sensor` entity."""
    device: TopicName | None = None
    """A button or key fob in Zigbee2MQTT, such as `zigbee2mqtt/bedside`."""
    press: Word | None = None
    """The kind of press that counts, such as `double` or `hold`. Only for `panic` is any press enough."""

    @field_validator("action", mode="before")
    @classmethod
    def _any_case(cls, word: Any) -> Any:
        return word.strip().lower() if isinstance(word, str) else word

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if sum(map(bool, (self.nfc_tag, self.entity, self.device))) != 1:
            raise ValueError("give one of nfc_tag, entity and device")
        if self.action != "panic" and not self.user:
            raise ValueError("name the user whom it acts for")
        has_kinds = self.device or (self.entity or "").startswith("event.")
        if self.press and not has_kinds:
            raise ValueError("only an event entity or a Zigbee2MQTT button has kinds of press; remove press")
        if has_kinds and self.action != "panic" and not self.press:
            raise ValueError("give press, such as `single`: one touch can send several kinds")
        return self

    def secret(self, home_assistant: HomeAssistant) -> str:
        """What the bridge seals with a press, to show that it is no stranger on the broker."""
        known = self.nfc_tag or (home_assistant.token if self.entity else None)
        return known.get_secret_value() if known else ""


class Trial(Section):
    """A trial beside your present alarm. Wavewarden arms when that does, and sounds and sends nothing."""

    panel_entity: EntityId | None = None
    """The panel to follow, such as `alarm_control_panel.alarmo`."""
    panel_topic: TopicName | None = None
    """Or its state topic, such as `alarmo/state`."""
    person_entity: list[EntityId] = Field(default=[], max_length=50)
    """Or the residents, such as `person.ann`. It arms away while all of them are out."""
    days: Annotated[float, Field(gt=0, le=365)] = 7
    """After how many days the report is due."""

    @model_validator(mode="after")
    def _follows_one_thing(self) -> Self:
        if sum(map(bool, (self.panel_entity, self.panel_topic, self.person_entity))) > 1:
            raise ValueError("give only one of panel_entity, panel_topic and person_entity")
        return self


def check_areas(
    keypads: Mapping[str, Keypad], buttons: Mapping[str, AlarmButton], areas: Collection[str]
) -> None:
    """A keypad for a misspelt area would refuse every code, so it is an error."""
    for section, devices in (("keypads", keypads), ("buttons", buttons)):
        for name, device in devices.items():
            if device.area and device.area not in areas:
                fix = f"choose from {', '.join(areas)}" if areas else "remove it, or add alarm.areas"
                raise SettingError(("alarm", section, name, "area"), f"there is no area {device.area}; {fix}")
