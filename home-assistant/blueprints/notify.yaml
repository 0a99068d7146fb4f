blueprint:
  name: "Wavewarden: notify a phone"
  description: >-
    Tells one phone what happened and why, with a Disarm button that asks for the code.
    Keep the code out of the recorder: exclude the event types `call_service`,
    `mobile_app_notification_action` and `ios.notification_action_fired`.
  domain: automation
  input:
    phone:
      name: Phone
      description: It needs the Home Assistant app. Make one automation for each phone.
      selector:
        device:
          filter: {integration: mobile_app}
    events:
      name: Tell me of
      default: [pending, triggered, confirmed, hazard, suspicion, trouble, jamming, storage_failed,
                refused, wrong_code, locked_out]
      selector:
        select:
          multiple: true
          options:
            - {value: pending, label: The start of the entry delay}
            - {value: triggered, label: An alarm}
            - {value: confirmed, label: The confirmation of an alarm}
            - {value: evidence, label: Each further sensor during an alarm}
            - {value: siren_on, label: The start of the siren}
            - {value: hazard, label: "Smoke, gas or water"}
            - {value: suspicion, label: A stranger or a stolen tag while armed}
            - {value: trouble, label: Trouble while armed}
            - {value: jamming, label: Possible jamming while armed}
            - {value: storage_failed, label: A failing disk}
            - {value: refused, label: A refusal to arm or disarm}
            - {value: wrong_code, label: A wrong code}
            - {value: locked_out, label: A lock-out}
            - {value: armed, label: Arming}
            - {value: disarmed, label: Disarming}
    panel:
      name: Panel
      default: alarm_control_panel.wavewarden_alarm_panel
      selector:
        entity:
          filter: {domain: alarm_control_panel}
    prefix:
      name: Topic prefix
      description: The same as `mqtt.prefix` in `wavewarden.yaml`.
      default: wavewarden
      selector: {text: {}}

mode: parallel
max: 100
trace:
  stored_traces: 0  # a trace would hold the code

trigger_variables:
  prefix: !input prefix

variables:
  events: !input events
  panel: !input panel
  # Each automation answers only its own button, or a wrong code would count once for every phone.
  button: "WAVEWARDEN_DISARM_{{ this.entity_id }}"

triggers:
  - id: event
    trigger: mqtt
    topic: "{{ prefix }}/alarm/event"
    qos: 1
  - id: reply
    trigger: event
    event_type: mobile_app_notification_action

actions:
  - choose:
      - conditions:
          - {condition: trigger, id: event}
          - >-
            {% set it = trigger.payload_json %}
            {{ it.event_type in events
               and not (it.hazard | default(none) and it.event_type == 'triggered' and 'hazard' in events)
               and (it.state == 'triggered' or it.event_type not in ['confirmed', 'evidence'])
               and (it.state != 'disarmed' or it.event_type not in ['suspicion', 'trouble', 'jamming']) }}
        sequence:
          - variables:
              it: "{{ trigger.payload_json }}"
              alarm: "{{ it.event_type in ['triggered', 'confirmed'] }}"
              hazard: "{{ it.hazard | default(none) if it.event_type in ['hazard', 'triggered'] else none }}"
              urgent: "{{ hazard is not none or it.event_type == 'siren_on' or (alarm and it.confirmed) }}"
          - domain: mobile_app
            type: notify
            device_id: !input phone
            title: >-
              {% if hazard %}{{ hazard | upper }}
              {% elif alarm %}{{ 'ALARM' if it.confirmed else 'Unconfirmed alarm' }}
              {% elif it.event_type == 'pending' %}Alarm in {{ it.delay | int(0) }} s
              {% else %}Wavewarden: {{ it.event_type | replace('_', ' ') }}{% endif %}
            message: "{{ it.detail }}"
            data:
              # An event that arrives twice shows once, and so do all the events of one trip of a sensor.
              tag: >-
                wavewarden-{{ it.incident ~ it.source
                  if it.incident | default(none) and it.source | default(none) else it.id }}
              actions: >-
                {{ [] if it.state == 'disarmed' else [{
                  'action': button, 'title': 'Disarm', 'behavior': 'textInput',
                  'textInputButtonTitle': 'Disarm', 'textInputPlaceholder': 'Code'}] }}
              # Android
              ttl: 0
              priority: high
              importance: "{{ 'max' if urgent else 'high' }}"  # or nothing pops up
              channel: "{{ 'alarm_stream' if urgent else 'Wavewarden alerts' }}"
              # iOS
              push:
                interruption-level: "{{ 'critical' if urgent else 'time-sensitive' }}"
      - conditions:
          - {condition: trigger, id: reply}
          - "{{ trigger.event.data.action | default('') == button }}"
        sequence:
          - action: alarm_control_panel.alarm_disarm
            continue_on_error: true
            target:
              entity_id: !input panel
            # As a template of its own, a code such as 12.50 would turn into a number.
            data: "{{ {'code': trigger.event.data.reply_text | default('') | string | trim} }}"
          # The action succeeds whatever the panel makes of it, so the phone is told the outcome.
          - wait_template: "{{ is_state(panel, 'disarmed') }}"
            timeout: 5
          - domain: mobile_app
            type: notify
            device_id: !input phone
            title: "{{ 'Disarmed' if wait.completed else 'Not disarmed' }}"
            message: "The panel is {{ states(panel) | replace('_', ' ') }}."
            data: {ttl: 0, priority: high, importance: high, channel: Wavewarden alerts}
