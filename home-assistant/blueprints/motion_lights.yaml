blueprint:
  name: "Wavewarden: lights on Wi-Fi motion"
  description: >-
    Turns lights on when a link sees motion, and off once the room has been still for a while.
    Wi-Fi does not see a person who sits still, so choose a long time for a living room.
  domain: automation
  input:
    motion:
      name: Motion
      description: The motion sensor of a Wavewarden link.
      selector:
        entity:
          filter: {domain: binary_sensor, device_class: motion}
    lights:
      name: Lights
      selector:
        target:
          entity: {domain: light}
    stillness:
      name: Turn off after
      default: {minutes: 5}
      selector: {duration: {}}
    only_if:
      name: Only if
      description: Conditions for turning the lights on, such as after sunset.
      default: []
      selector: {condition: {}}

# One run lasts from on to off, so the lights' own glow cannot fail a condition and leave them burning.
mode: single
max_exceeded: silent

variables:
  motion: !input motion

triggers:
  - trigger: state
    entity_id: !input motion
    to: "on"

conditions: !input only_if

actions:
  - action: light.turn_on
    target: !input lights
  - repeat:
      sequence:
        - wait_template: "{{ not is_state(motion, 'on') }}"  # a silent link counts as still
        - wait_template: "{{ is_state(motion, 'on') }}"
          timeout: !input stillness
      until: "{{ not wait.completed }}"
  - action: light.turn_off
    target: !input lights
