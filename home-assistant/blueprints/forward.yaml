blueprint:
  name: "Wavewarden: forward sensors and people"
  description: >-
    Not needed with the app, or with `home_assistant.url`. Otherwise it lets Wavewarden use any sensor
    of Home Assistant, and know who is home. Name each entity in
    `wavewarden.yaml` too: a sensor under `sensors`, a person under `walks.residents`.
  domain: automation
  input:
    sensors:
      name: Sensors
      description: Doors, windows, motion sensors and tamper switches.
      default: []
      selector:
        entity:
          multiple: true
          filter: {domain: [binary_sensor, input_boolean]}
    people:
      name: People
      description: While only one of them is home, walks are learnt as theirs.
      default: []
      selector:
        entity:
          multiple: true
          filter: {domain: person}
    prefix:
      name: Topic prefix
      description: The same as `mqtt.prefix` in `wavewarden.yaml`.
      default: wavewarden
      selector: {text: {}}

# In a queue, a door that opens and shuts at once still arrives in that order.
mode: queued
max: 1000

trigger_variables:
  prefix: !input prefix

triggers:
  - id: change
    trigger: state
    entity_id: !input sensors
    to: ~  # any state, but no mere change of attributes
  - id: change
    trigger: state
    entity_id: !input people
    to: ~
  # Nothing is retained, so all states are repeated for whoever has missed them.
  - trigger: time_pattern
    minutes: /1
  - trigger: homeassistant
    event: start
  - trigger: event
    event_type: automation_reloaded
  - trigger: mqtt
    topic: "{{ prefix }}/alarm/state"

variables:
  sensors: !input sensors
  people: !input people
  changed: "{{ trigger.id | default('') == 'change' }}"
  # Read before the run waits in the queue, so that a repeat cannot overtake a change.
  reports: >-
    {% set found = namespace(reports=[]) %}
    {% for entity in ([trigger.entity_id] if changed else sensors + people) %}
      {% set now = trigger.to_state if changed else states[entity] %}
      {% set found.reports = found.reports + [[entity, now.state if now else 'unavailable']] %}
    {% endfor %}
    {{ found.reports }}

actions:
  - repeat:
      for_each: "{{ reports }}"
      sequence:
        - action: mqtt.publish
          continue_on_error: true
          data:
            topic: "{{ prefix }}/forwarded/{{ repeat.item[0] }}"
            payload: "{{ {'state': repeat.item[1], 'repeat': not changed} | to_json }}"
            qos: 1
