blueprint:
  name: "Wavewarden: report a lost alarm"
  description: >-
    Tells one phone when the panel has gone, and when it is back. A dead alarm-router, or a machine
    without power, cannot report itself.
  domain: automation
  input:
    phone:
      name: Phone
      description: It needs the Home Assistant app. Make one automation for each phone.
      selector:
        device:
          filter: {integration: mobile_app}
    patience:
      name: Patience
      description: A shorter absence, such as a restart, is not reported.
      default: 30
      selector:
        number: {min: 1, max: 600, unit_of_measurement: s}
    panel:
      name: Panel
      default: alarm_control_panel.wavewarden_alarm_panel
      selector:
        entity:
          filter: {domain: alarm_control_panel}
    heartbeat:
      name: Heartbeat
      description: The panel's heartbeat. With another panel, such as Alarmo, leave it as it is.
      default: binary_sensor.wavewarden_alarm_heartbeat
      selector:
        entity:
          filter: {domain: binary_sensor}

# One run lasts as long as one absence. A second waits, in case the panel goes again at once.
mode: queued
max: 2
max_exceeded: silent

variables:
  panel: !input panel
  heartbeat: !input heartbeat

triggers:
  - trigger: state
    entity_id: !input panel
  # If the broker died with the router, it sent no will, and the panel seems to be there.
  - trigger: state
    entity_id: !input heartbeat
  # The panel may have gone while nobody watched.
  - trigger: homeassistant
    event: start
  - trigger: event
    event_type: automation_reloaded

conditions: "{{ not has_value(panel) or is_state(heartbeat, 'unavailable') }}"

actions:
  - wait_template: &alive "{{ has_value(panel) and not is_state(heartbeat, 'unavailable') }}"
    timeout:
      seconds: !input patience
  - condition: template
    value_template: "{{ not wait.completed }}"
  - domain: mobile_app
    type: notify
    device_id: !input phone
    title: The alarm is down
    message: Wavewarden's panel does not answer. Check its machine and the broker, then run `wavewarden doctor`.
    data: &urgent
      tag: wavewarden-lost
      ttl: 0
      priority: high
      importance: high
      channel: Wavewarden alerts
      push: {interruption-level: time-sensitive}
  - wait_template: *alive
  - domain: mobile_app
    type: notify
    device_id: !input phone
    title: The alarm is back
    message: "The panel is {{ states(panel) | replace('_', ' ') }}."
    data: *urgent
