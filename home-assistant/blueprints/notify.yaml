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
      default: [pending, triggered, confirmed, evidence, suspicion, trouble, jamming, storage_failed,
                refused, wrong_code, locked_out]
      selector:
        select:
          multiple: true
          options:
            - {value: pending, label: The start of the entry delay}
            - {value: triggered, label: An alarm}
            - {value: confirmed, label: The confirmation of an alarm}
            - {value: evidence, label: Each further sensor during an alarm}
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
               and (it.state == 'triggered' or it.event_type not in ['confirmed', 'evidence'])
               and (it.state != 'disarmed' or it.event_type not in ['suspicion', 'trouble', 'jamming']) }}
        sequence:
          - variables:
              it: "{{ trigger.payload_json }}"
              alarm: "{{ trigger.payload_json.event_type in ['triggered', 'confirmed'] }}"
          - domain: mobile_app
            type: notify
            device_id: !input phone
            title: >-
              {% if alarm %}{{ 'ALARM' if it.confirmed else 'Unconfirmed alarm' }}
              {% elif it.event_type == 'pending' %}Alarm in {{ it.delay | int(0) }} s
              {% else %}Wavewarden: {{ it.event_type | replace('_', ' ') }}{% endif %}
            message: "{{ it.detail }}"
            data:
              tag: "wavewarden-{{ it.id }}"  # an event that arrives twice shows once
              actions: >-
                {{ [] if it.state == 'disarmed' else [{
                  'action': button, 'title': 'Disarm', 'behavior': 'textInput',
                  'textInputButtonTitle': 'Disarm', 'textInputPlaceholder': 'Code'}] }}
              # Android
              ttl: 0
              priority: high
              channel: "{{ 'alarm_stream' if alarm and it.confirmed else 'Wavewarden' }}"
              # iOS
              push:
                interruption-level: "{{ 'critical' if alarm and it.confirmed else 'time-sensitive' }}"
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
            data: {ttl: 0, priority: high, channel: Wavewarden}
