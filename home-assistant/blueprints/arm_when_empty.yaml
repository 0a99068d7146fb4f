blueprint:
  name: "Wavewarden: arm when everyone has left"
  description: >-
    Arms a disarmed panel in away mode once the last person has left. A person whose place is unknown
    counts as home. It never disarms.
  domain: automation
  input:
    people:
      name: People
      description: Everyone who lives here.
      selector:
        entity:
          multiple: true
          filter: {domain: person}
    code:
      name: Code
      description: >-
        Home Assistant stores it in clear, so make one that cannot disarm:
        `wavewarden user add home_assistant --no-disarm`.
      default: ""
      selector:
        text: {type: password}
    wait:
      name: Wait
      description: How long everyone must have been gone, so that a phone that drops out briefly arms nothing.
      default: {minutes: 5}
      selector: {duration: {}}
    holds:
      name: Not while on
      description: Arming waits until all of these are off, such as guest mode or Wi-Fi motion.
      default: []
      selector:
        entity:
          multiple: true
          filter: {domain: [binary_sensor, input_boolean, switch]}
    panel:
      name: Panel
      default: alarm_control_panel.wavewarden_alarm_panel
      selector:
        entity:
          filter: {domain: alarm_control_panel}

mode: restart
trace:
  stored_traces: 0  # a trace would hold the code

variables:
  people: !input people
  holds: !input holds
  panel: !input panel

# Only leaving starts it, so a panel that was disarmed from afar for a visitor stays disarmed.
triggers:
  - trigger: state
    entity_id: !input people
    from: home
  - trigger: state
    entity_id: !input panel
    from: [arming, armed_away, armed_vacation, pending, triggered]
    to: disarmed
    id: disarmed  # ends a run that is still waiting

actions:
  - condition: not
    conditions: [{condition: trigger, id: disarmed}]
  - delay: !input wait
  - wait_template: "{{ has_value(panel) and holds | select('is_state', 'on') | list == [] }}"
  - condition: template
    value_template: "{{ people | select('has_value') | reject('is_state', 'home') | list == people }}"
  - condition: state
    entity_id: !input panel
    state: disarmed
  - action: alarm_control_panel.alarm_arm_away
    target:
      entity_id: !input panel
    data:
      code: !input code
