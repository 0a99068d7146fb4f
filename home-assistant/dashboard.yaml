# Written by `wavewarden dashboard`. In Home Assistant, add a dashboard under Settings > Dashboards,
# open it, press the pencil, choose Raw configuration editor in the menu, and paste this file.
views:
- title: Wavewarden
  path: overview
  type: sections
  max_columns: 3
  sections:
  - type: grid
    cards:
    - type: heading
      heading: Alarm
      icon: mdi:shield-home
    - type: tile
      entity: alarm_control_panel.wavewarden_alarm_panel
      name: Panel
      tap_action:
        action: none
      icon_tap_action:
        action: none
      grid_options:
        columns: full
    - type: markdown
      content: |
        {% macro text(words) %}{% for letter in words %}&#{{ letter | ord }};{% endfor %}{% endmacro %}
        {% if not has_value('binary_sensor.wavewarden_alarm_heartbeat') %}**The alarm is not running.** Look at Wavewarden's log.
        {% else %}{% if state_attr('alarm_control_panel.wavewarden_alarm_panel', 'cause') %}**Cause:** {{ text(state_attr('alarm_control_panel.wavewarden_alarm_panel', 'cause')) }}
        {% endif %}
        **Latest:** {{ text(state_attr('event.wavewarden_alarm_event', 'detail') or 'nothing yet') }}
        {% set reasons = is_state('alarm_control_panel.wavewarden_alarm_panel', 'disarmed') and state_attr('binary_sensor.wavewarden_alarm_ready', 'not_ready') or {} -%}
        {% for reason in reasons.values() | unique %}
        **Not ready:** {{ text(reason) }}
        {% endfor %}{% for trouble in state_attr('binary_sensor.wavewarden_alarm_trouble', 'troubles') or [] %}
        **Trouble:** {{ text(trouble.detail) }}
        {% endfor %}{% endif %}
    - type: markdown
      content: |
        **Home Assistant would record every code typed into its own keypad.** So use Wavewarden's console. To have the keypad here, add this to `configuration.yaml` and restart Home Assistant:

        ```yaml
        recorder:
          exclude:
            event_types:
              - call_service
              - mobile_app_notification_action
              - ios.notification_action_fired
        ```
    - type: tile
      entity: binary_sensor.wavewarden_alarm_ready
      name: Ready to arm
    - type: tile
      entity: binary_sensor.wavewarden_alarm_siren
      name: Siren
    - type: tile
      entity: sensor.wavewarden_alarm_changed_by
      name: Changed by
    - type: tile
      entity: button.wavewarden_alarm_arm_away_anyway
      name: Arm away anyway
      hide_state: true
      tap_action:
        action: perform-action
        perform_action: button.press
        target:
          entity_id: button.wavewarden_alarm_arm_away_anyway
        confirmation:
          text: Arm away anyway?
      icon_tap_action:
        action: perform-action
        perform_action: button.press
        target:
          entity_id: button.wavewarden_alarm_arm_away_anyway
        confirmation:
          text: Arm away anyway?
    - type: tile
      entity: button.wavewarden_alarm_arm_home_anyway
      name: Arm home anyway
      hide_state: true
      tap_action:
        action: perform-action
        perform_action: button.press
        target:
          entity_id: button.wavewarden_alarm_arm_home_anyway
        confirmation:
          text: Arm home anyway?
      icon_tap_action:
        action: perform-action
        perform_action: button.press
        target:
          entity_id: button.wavewarden_alarm_arm_home_anyway
        confirmation:
          text: Arm home anyway?
    - type: tile
      entity: button.wavewarden_alarm_arm_night_anyway
      name: Arm night anyway
      hide_state: true
      tap_action:
        action: perform-action
        perform_action: button.press
        target:
          entity_id: button.wavewarden_alarm_arm_night_anyway
        confirmation:
          text: Arm night anyway?
      icon_tap_action:
        action: perform-action
        perform_action: button.press
        target:
          entity_id: button.wavewarden_alarm_arm_night_anyway
        confirmation:
          text: Arm night anyway?
    - type: tile
      entity: button.wavewarden_alarm_arm_vacation_anyway
      name: Arm vacation anyway
      hide_state: true
      tap_action:
        action: perform-action
        perform_action: button.press
        target:
          entity_id: button.wavewarden_alarm_arm_vacation_anyway
        confirmation:
          text: Arm vacation anyway?
      icon_tap_action:
        action: perform-action
        perform_action: button.press
        target:
          entity_id: button.wavewarden_alarm_arm_vacation_anyway
        confirmation:
          text: Arm vacation anyway?
    - type: tile
      entity: button.wavewarden_alarm_panic
      name: Panic
      hide_state: true
      tap_action:
        action: perform-action
        perform_action: button.press
        target:
          entity_id: button.wavewarden_alarm_panic
        confirmation:
          text: Panic?
      icon_tap_action:
        action: perform-action
        perform_action: button.press
        target:
          entity_id: button.wavewarden_alarm_panic
        confirmation:
          text: Panic?
    - type: tile
      entity: binary_sensor.wavewarden_alarm_trouble
      name: Trouble
    - type: tile
      entity: switch.wavewarden_alarm_walk_test
      name: Walk test
    - type: tile
      entity: sensor.wavewarden_alarm_walk_test_result
      name: Walk test result
      grid_options:
        columns: full
  - type: grid
    cards:
    - type: heading
      heading: Sensors
      icon: mdi:door
    - type: tile
      entity: binary_sensor.back_door
      name: Back door
    - type: markdown
      content: |
        {% macro text(words) %}{% for letter in words %}&#{{ letter | ord }};{% endfor %}{% endmacro %}
        {% for source, name, quiet in [["sensor:front_door", "Front door", "closed"]] %}
        **{{ text(name) }}:** {% if not has_value('binary_sensor.wavewarden_alarm_ready') -%}
        unknown{% elif source in (state_attr('binary_sensor.wavewarden_alarm_ready', 'unknown_sensors') or []) -%}
        unknown{% elif source in (state_attr('binary_sensor.wavewarden_alarm_ready', 'open_sensors') or []) -%}
        open{% elif source in (state_attr('binary_sensor.wavewarden_alarm_trouble', 'troubles') or []) | map(attribute='subject') -%}
        in trouble{% else %}{{ quiet }}{% endif %}
        {% endfor %}
    - type: heading
      heading: Living room
      icon: mdi:wifi
    - type: tile
      entity: binary_sensor.wavewarden_living_room_motion
      name: Motion
    - type: tile
      entity: sensor.wavewarden_living_room_score
      name: Score
    - type: heading
      heading: Hall
      icon: mdi:wifi
    - type: tile
      entity: binary_sensor.wavewarden_hall_motion
      name: Motion
    - type: tile
      entity: sensor.wavewarden_hall_score
      name: Score
    - type: heading
      heading: Last 12 hours
      icon: mdi:history
    - type: history-graph
      hours_to_show: 12
      entities:
      - entity: binary_sensor.wavewarden_living_room_motion
        name: Living room
      - entity: binary_sensor.wavewarden_hall_motion
        name: Hall
      - entity: binary_sensor.wavewarden_ann_keys_present
        name: Ann keys
      - entity: binary_sensor.wavewarden_walker_stranger
        name: Walker
      - entity: alarm_control_panel.wavewarden_alarm_panel
        name: Alarm
      - entity: binary_sensor.back_door
        name: Back door
  - type: grid
    cards:
    - type: heading
      heading: Ann keys
      icon: mdi:tag
    - type: tile
      entity: binary_sensor.wavewarden_ann_keys_present
      name: Present
    - type: tile
      entity: sensor.wavewarden_ann_keys_room
      name: Room
    - type: tile
      entity: sensor.wavewarden_ann_keys_anomaly
      name: Anomaly
    - type: tile
      entity: binary_sensor.wavewarden_ann_keys_unusual_carrier
      name: Unusual carrier
    - type: tile
      entity: sensor.wavewarden_ann_keys_learning
      name: Learning
    - type: tile
      entity: sensor.wavewarden_ann_keys_reason
      name: Reason
      grid_options:
        columns: full
    - type: heading
      heading: Walker
      icon: mdi:walk
    - type: tile
      entity: sensor.wavewarden_walker_person
      name: Person
    - type: tile
      entity: sensor.wavewarden_walker_confidence
      name: Confidence
    - type: tile
      entity: binary_sensor.wavewarden_walker_stranger
      name: Stranger
    - type: tile
      entity: switch.wavewarden_walker_guest_mode
      name: Guest mode
- title: Tuning
  path: tuning
  type: sections
  max_columns: 3
  sections:
  - type: grid
    cards:
    - type: heading
      heading: Living room
      icon: mdi:wifi
    - type: entities
      entities:
      - entity: binary_sensor.wavewarden_living_room_problem
        name: Problem
      - entity: button.wavewarden_living_room_calibrate
        name: Calibrate empty room
      - entity: button.wavewarden_living_room_train
        name: Guided training
      - entity: button.wavewarden_living_room_cancel_calibration
        name: Cancel calibration
      - entity: button.wavewarden_living_room_reset_calibration
        name: Reset calibration
      - entity: number.wavewarden_living_room_sensitivity
        name: Sensitivity
      - entity: sensor.wavewarden_living_room_model
        name: Model
      - entity: sensor.wavewarden_living_room_calibration
        name: Calibration
      - entity: sensor.wavewarden_living_room_calibration_progress
        name: Calibration progress
      - entity: sensor.wavewarden_living_room_rate
        name: Packet rate
      show_header_toggle: false
  - type: grid
    cards:
    - type: heading
      heading: Hall
      icon: mdi:wifi
    - type: entities
      entities:
      - entity: binary_sensor.wavewarden_hall_problem
        name: Problem
      - entity: button.wavewarden_hall_calibrate
        name: Calibrate empty room
      - entity: button.wavewarden_hall_train
        name: Guided training
      - entity: button.wavewarden_hall_cancel_calibration
        name: Cancel calibration
      - entity: button.wavewarden_hall_reset_calibration
        name: Reset calibration
      - entity: number.wavewarden_hall_sensitivity
        name: Sensitivity
      - entity: sensor.wavewarden_hall_model
        name: Model
      - entity: sensor.wavewarden_hall_calibration
        name: Calibration
      - entity: sensor.wavewarden_hall_calibration_progress
        name: Calibration progress
      - entity: sensor.wavewarden_hall_rate
        name: Packet rate
      show_header_toggle: false
  - type: grid
    cards:
    - type: heading
      heading: Ann keys
      icon: mdi:tag
    - type: entities
      entities:
      - entity: sensor.wavewarden_ann_keys_progress
        name: Learning progress
      - entity: button.wavewarden_ann_keys_start_learning
        name: Start learning
      - entity: button.wavewarden_ann_keys_stop_learning
        name: Stop learning
      - entity: button.wavewarden_ann_keys_that_was_me
        name: That was me
      - entity: button.wavewarden_ann_keys_forget
        name: Forget and relearn
      - entity: sensor.wavewarden_ann_keys_receivers
        name: Working receivers
      show_header_toggle: false
  - type: grid
    cards:
    - type: heading
      heading: Walker
      icon: mdi:walk
    - type: entities
      entities:
      - entity: sensor.wavewarden_walker_learning
        name: Learning
      - entity: select.wavewarden_walker_learn_as
        name: Learn as
      show_header_toggle: false
  - type: grid
    cards:
    - type: heading
      heading: Alarm
      icon: mdi:shield-home
    - type: entities
      entities:
      - entity: binary_sensor.wavewarden_alarm_heartbeat
        name: Heartbeat
      show_header_toggle: false
