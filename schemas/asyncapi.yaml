asyncapi: 3.0.0
info:
  title: Wavewarden
  version: 0.2.0
  description: Generated from the topic table. The prefix `wavewarden` is configurable.
servers:
  broker:
    host: 127.0.0.1:1883
    protocol: mqtt
    protocolVersion: '5'
channels:
  alarm_command:
    address: wavewarden/alarm/command
    summary: Arms, disarms or tests the panel. A code in it is plain, so only the router may read it.
    parameters: {}
    messages:
      Command:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Command'
  alarm_detail:
    address: wavewarden/alarm/detail
    summary: The panel's delays, readiness and trouble.
    parameters: {}
    messages:
      PanelDetail:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/PanelDetail'
  alarm_event:
    address: wavewarden/alarm/event
    summary: What happened at the panel, with its cause.
    parameters: {}
    messages:
      Event:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Event'
  alarm_incident_page:
    address: wavewarden/alarm/incident_page
    summary: The page that was asked for.
    parameters: {}
    messages:
      IncidentPage:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/IncidentPage'
  alarm_incidents:
    address: wavewarden/alarm/incidents
    summary: The latest incidents, with timelines.
    parameters: {}
    messages:
      Incidents:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Incidents'
  alarm_response:
    address: wavewarden/alarm/response
    summary: Answers a command that has an id.
    parameters: {}
    messages:
      Response:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Response'
  alarm_siren:
    address: wavewarden/alarm/siren
    summary: Whether the siren should sound, as one bare word.
    parameters: {}
    messages:
      Siren:
        contentType: text/plain
        payload:
          $ref: '#/components/schemas/Siren'
  alarm_sources:
    address: wavewarden/alarm/sources
    summary: Each source's state and walk-test result.
    parameters: {}
    messages:
      Sources:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Sources'
  alarm_state:
    address: wavewarden/alarm/state
    summary: The state of the panel, as one bare word.
    parameters: {}
    messages:
      AlarmState:
        contentType: text/plain
        payload:
          $ref: '#/components/schemas/AlarmState'
  alarm_trial:
    address: wavewarden/alarm/trial
    summary: During a trial, what the alarm would have done.
    parameters: {}
    messages:
      TrialReport:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/TrialReport'
  alarm_area_detail:
    address: wavewarden/alarm/{area}/detail
    summary: One area's delays and readiness.
    parameters:
      area: {}
    messages:
      PanelDetail:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/PanelDetail'
  alarm_area_siren:
    address: wavewarden/alarm/{area}/siren
    summary: Whether one area's siren should sound.
    parameters:
      area: {}
    messages:
      Siren:
        contentType: text/plain
        payload:
          $ref: '#/components/schemas/Siren'
  alarm_area_state:
    address: wavewarden/alarm/{area}/state
    summary: One area's state, as one bare word.
    parameters:
      area: {}
    messages:
      AlarmState:
        contentType: text/plain
        payload:
          $ref: '#/components/schemas/AlarmState'
  bridge_request_entity:
    address: wavewarden/bridge/request/entity
    summary: Switches a siren, or plays a chime or speech.
    parameters: {}
    messages:
      EntityOrder:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/EntityOrder'
  bridge_request_push:
    address: wavewarden/bridge/request/push
    summary: Sends a notification to a phone.
    parameters: {}
    messages:
      Push:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Push'
  bridge_request_states:
    address: wavewarden/bridge/request/states
    summary: Has the bridge repeat every `forwarded/<entity>` and `bridge/sensor/<sensor>`.
    parameters: {}
    messages:
      AskStates:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/AskStates'
  bridge_response_entity:
    address: wavewarden/bridge/response/entity
    summary: Its answer.
    parameters: {}
    messages:
      Response:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Response'
  bridge_response_push:
    address: wavewarden/bridge/response/push
    summary: Its answer.
    parameters: {}
    messages:
      Response:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Response'
  bridge_sensor:
    address: wavewarden/bridge/sensor/{sensor}
    summary: Home Assistant's state of a Zigbee2MQTT sensor, to verify it after a gap.
    parameters:
      sensor: {}
    messages:
      SensorCheck:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/SensorCheck'
  evidence_link:
    address: wavewarden/evidence/link/{source}
    summary: The verdict on a link that the alarm-router acts on.
    parameters:
      source: {}
    messages:
      Evidence:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Evidence'
  evidence_tag:
    address: wavewarden/evidence/tag/{source}
    summary: The verdict on a tag that the alarm-router acts on.
    parameters:
      source: {}
    messages:
      Evidence:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Evidence'
  evidence_walk:
    address: wavewarden/evidence/walk/{source}
    summary: The verdict on a walk that the alarm-router acts on.
    parameters:
      source: {}
    messages:
      Evidence:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Evidence'
  forwarded:
    address: wavewarden/forwarded/{entity}
    summary: The state of a Home Assistant entity, from the bridge or the forwarding blueprint.
    parameters:
      entity: {}
    messages:
      ForwardedState:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/ForwardedState'
  link_features:
    address: wavewarden/link/{link}/features
    summary: The paper's features and the default ones, for each window.
    parameters:
      link: {}
    messages:
      Features:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Features'
  link_health:
    address: wavewarden/link/{link}/health
    summary: Packet rate, rejected packets and any problem of a link.
    parameters:
      link: {}
    messages:
      LinkHealth:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/LinkHealth'
  link_motion:
    address: wavewarden/link/{link}/motion
    summary: Whether something moves on a link.
    parameters:
      link: {}
    messages:
      Motion:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Motion'
  link_score:
    address: wavewarden/link/{link}/score
    summary: The score of each window, with its threshold, for placing sensors.
    parameters:
      link: {}
    messages:
      Score:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Score'
  link_tuning:
    address: wavewarden/link/{link}/tuning
    summary: A link's model and sensitivity, and the progress or result of its calibration.
    parameters:
      link: {}
    messages:
      Tuning:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Tuning'
  link_window:
    address: wavewarden/link/{link}/window
    summary: The latest stretch of a link's CSI.
    parameters:
      link: {}
    messages:
      Window:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Window'
  position:
    address: wavewarden/position/{track}
    summary: Where someone under supervision is, from a tracker of your own.
    parameters:
      track: {}
    messages:
      Position:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Position'
  receiver_reading:
    address: wavewarden/receiver/{receiver}/reading
    summary: One BLE reading, or a sign of life, from a scanner of your own.
    parameters:
      receiver: {}
    messages:
      Reading:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Reading'
  request_calibrate:
    address: wavewarden/request/calibrate
    summary: Calibrates a link, or resets it.
    parameters: {}
    messages:
      Calibrate:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Calibrate'
  request_forget_person:
    address: wavewarden/request/forget_person
    summary: Delete all that is known of a person.
    parameters: {}
    messages:
      ForgetPerson:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/ForgetPerson'
  request_guest_mode:
    address: wavewarden/request/guest_mode
    summary: Turn guest mode on or off.
    parameters: {}
    messages:
      GuestMode:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/GuestMode'
  request_identify_drawing:
    address: wavewarden/request/identify_drawing
    summary: Guess along a drawn walk; see `walker/drawn`.
    parameters: {}
    messages:
      IdentifyDrawing:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/IdentifyDrawing'
  request_import_walks:
    address: wavewarden/request/import_walks
    summary: Add past sensor events to the history.
    parameters: {}
    messages:
      ImportWalks:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/ImportWalks'
  request_incidents:
    address: wavewarden/request/incidents
    summary: Asks for a page of the stored incidents.
    parameters: {}
    messages:
      IncidentQuery:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/IncidentQuery'
  request_learn_as:
    address: wavewarden/request/learn_as
    summary: Learn the coming walks as one person's.
    parameters: {}
    messages:
      LearnAs:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/LearnAs'
  request_learn_tag:
    address: wavewarden/request/learn_tag
    summary: Start, stop, extend or forget a tag's learning.
    parameters: {}
    messages:
      Learn:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Learn'
  request_sensitivity:
    address: wavewarden/request/sensitivity
    summary: Sets a link's sensitivity.
    parameters: {}
    messages:
      SetSensitivity:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/SetSensitivity'
  request_teach_situation:
    address: wavewarden/request/teach_situation
    summary: Save an example of a situation, or forget one.
    parameters: {}
    messages:
      TeachSituation:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/TeachSituation'
  request_teach_walk:
    address: wavewarden/request/teach_walk
    summary: Save a drawn walk as an example of a person.
    parameters: {}
    messages:
      TeachWalk:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/TeachWalk'
  request_test_notification:
    address: wavewarden/request/test_notification
    summary: Sends a test notification.
    parameters: {}
    messages:
      NotificationTest:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/NotificationTest'
  request_test_siren:
    address: wavewarden/request/test_siren
    summary: Sounds the sirens briefly.
    parameters: {}
    messages:
      SirenTest:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/SirenTest'
  response_calibrate:
    address: wavewarden/response/calibrate
    summary: Answers `request/calibrate`, with the caller's id.
    parameters: {}
    messages:
      Response:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Response'
  response_forget_person:
    address: wavewarden/response/forget_person
    summary: Answers `request/forget_person`, with the caller's id.
    parameters: {}
    messages:
      Response:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Response'
  response_guest_mode:
    address: wavewarden/response/guest_mode
    summary: Answers `request/guest_mode`, with the caller's id.
    parameters: {}
    messages:
      Response:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Response'
  response_identify_drawing:
    address: wavewarden/response/identify_drawing
    summary: Answers `request/identify_drawing`, with the caller's id.
    parameters: {}
    messages:
      Response:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Response'
  response_import_walks:
    address: wavewarden/response/import_walks
    summary: Answers `request/import_walks`, with the caller's id.
    parameters: {}
    messages:
      Response:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Response'
  response_incidents:
    address: wavewarden/response/incidents
    summary: Answers `request/incidents`, with the caller's id.
    parameters: {}
    messages:
      Response:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Response'
  response_learn_as:
    address: wavewarden/response/learn_as
    summary: Answers `request/learn_as`, with the caller's id.
    parameters: {}
    messages:
      Response:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Response'
  response_learn_tag:
    address: wavewarden/response/learn_tag
    summary: Answers `request/learn_tag`, with the caller's id.
    parameters: {}
    messages:
      Response:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Response'
  response_sensitivity:
    address: wavewarden/response/sensitivity
    summary: Answers `request/sensitivity`, with the caller's id.
    parameters: {}
    messages:
      Response:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Response'
  response_teach_situation:
    address: wavewarden/response/teach_situation
    summary: Answers `request/teach_situation`, with the caller's id.
    parameters: {}
    messages:
      Response:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Response'
  response_teach_walk:
    address: wavewarden/response/teach_walk
    summary: Answers `request/teach_walk`, with the caller's id.
    parameters: {}
    messages:
      Response:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Response'
  response_test_notification:
    address: wavewarden/response/test_notification
    summary: Answers `request/test_notification`, with the caller's id.
    parameters: {}
    messages:
      Response:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Response'
  response_test_siren:
    address: wavewarden/response/test_siren
    summary: Answers `request/test_siren`, with the caller's id.
    parameters: {}
    messages:
      Response:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Response'
  router:
    address: wavewarden/router/{installation}
    summary: Which router runs the panel. A second one reads this and stands back.
    parameters:
      installation: {}
    messages:
      RouterClaim:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/RouterClaim'
  sealed_answer:
    address: wavewarden/sealed/answer
    summary: Answers a sealed request.
    parameters: {}
    messages:
      SealedAnswer:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/SealedAnswer'
  sealed_key:
    address: wavewarden/sealed/key
    summary: The router's public key and its present challenge.
    parameters: {}
    messages:
      SealingKey:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/SealingKey'
  sealed_request:
    address: wavewarden/sealed/request
    summary: A command or a change of users, sealed so that no other client can read or repeat it.
    parameters: {}
    messages:
      SealedRequest:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/SealedRequest'
  service_notice:
    address: wavewarden/service/{service}/notice
    summary: A change that users should know of, such as a calibration or a new transmitter.
    parameters:
      service: {}
    messages:
      Notice:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Notice'
  service_status:
    address: wavewarden/service/{service}/{instance}/status
    summary: The heartbeat and last will of one instance of a service.
    parameters:
      service: {}
      instance: {}
    messages:
      Status:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/Status'
  tag_mold:
    address: wavewarden/tag/{tag}/mold
    summary: The mold and transition table learnt for a tag.
    parameters:
      tag: {}
    messages:
      TagMold:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/TagMold'
  tag_receivers:
    address: wavewarden/tag/{tag}/receivers
    summary: How many receivers are working, and which are offline.
    parameters:
      tag: {}
    messages:
      TagReceivers:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/TagReceivers'
  tag_state:
    address: wavewarden/tag/{tag}/state
    summary: A tag's presence, room, verdict and learning state. Sent on a change, and every 75 s.
    parameters:
      tag: {}
    messages:
      TagState:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/TagState'
  tag_tuple:
    address: wavewarden/tag/{tag}/tuple
    summary: A tag's signal strength at every receiver, once a second.
    parameters:
      tag: {}
    messages:
      TagTuple:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/TagTuple'
  walker_drawn:
    address: wavewarden/walker/drawn
    summary: The guesses for `request/identify_drawing`.
    parameters: {}
    messages:
      DrawnTrace:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/DrawnTrace'
  walker_event:
    address: wavewarden/walker/event
    summary: The two under supervision stay apart, or meet again.
    parameters: {}
    messages:
      SupervisionEvent:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/SupervisionEvent'
  walker_learning:
    address: wavewarden/walker/learning
    summary: The learning state and guest mode.
    parameters: {}
    messages:
      WalkerLearning:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/WalkerLearning'
  walker_situation:
    address: wavewarden/walker/situation
    summary: What the two under supervision are doing.
    parameters: {}
    messages:
      SituationState:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/SituationState'
  walker_state:
    address: wavewarden/walker/state
    summary: Who is walking, and whether it is a stranger.
    parameters: {}
    messages:
      WalkerState:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/WalkerState'
  walker_trace:
    address: wavewarden/walker/trace
    summary: The present walk, with the guess at each point.
    parameters: {}
    messages:
      WalkTrace:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/WalkTrace'
operations:
  alarm_command:
    action: receive
    channel:
      $ref: '#/channels/alarm_command'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 10
    x-publishers:
    - user
    - console
    - bridge
    x-subscribers:
    - alarm-router
  alarm_detail:
    action: send
    channel:
      $ref: '#/channels/alarm_detail'
    bindings:
      mqtt:
        qos: 1
        retain: true
    x-publishers:
    - alarm-router
    x-subscribers:
    - user
    - console
    - bridge
  alarm_event:
    action: send
    channel:
      $ref: '#/channels/alarm_event'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 60
    x-publishers:
    - alarm-router
    x-subscribers:
    - user
    - console
    - bridge
  alarm_incident_page:
    action: send
    channel:
      $ref: '#/channels/alarm_incident_page'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 60
    x-publishers:
    - alarm-router
    x-subscribers:
    - user
    - console
    - bridge
  alarm_incidents:
    action: send
    channel:
      $ref: '#/channels/alarm_incidents'
    bindings:
      mqtt:
        qos: 1
        retain: true
    x-publishers:
    - alarm-router
    x-subscribers:
    - user
    - console
    - bridge
  alarm_response:
    action: send
    channel:
      $ref: '#/channels/alarm_response'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 60
    x-publishers:
    - alarm-router
    x-subscribers:
    - user
    - console
    - bridge
  alarm_siren:
    action: send
    channel:
      $ref: '#/channels/alarm_siren'
    bindings:
      mqtt:
        qos: 1
        retain: true
    x-publishers:
    - alarm-router
    x-subscribers:
    - user
    - console
    - bridge
  alarm_sources:
    action: send
    channel:
      $ref: '#/channels/alarm_sources'
    bindings:
      mqtt:
        qos: 1
        retain: true
    x-publishers:
    - alarm-router
    x-subscribers:
    - user
    - console
    - bridge
  alarm_state:
    action: send
    channel:
      $ref: '#/channels/alarm_state'
    bindings:
      mqtt:
        qos: 1
        retain: true
    x-publishers:
    - alarm-router
    x-subscribers:
    - csi-collector
    - rssi-collector
    - feature-service
    - svm-detector
    - mold-detector
    - trajectory-identifier
    - alarm-router
    - bridge
    - user
    - console
  alarm_trial:
    action: send
    channel:
      $ref: '#/channels/alarm_trial'
    bindings:
      mqtt:
        qos: 1
        retain: true
    x-publishers:
    - alarm-router
    x-subscribers:
    - user
    - console
    - bridge
  alarm_area_detail:
    action: send
    channel:
      $ref: '#/channels/alarm_area_detail'
    bindings:
      mqtt:
        qos: 1
        retain: true
    x-publishers:
    - alarm-router
    x-subscribers:
    - user
    - console
    - bridge
  alarm_area_siren:
    action: send
    channel:
      $ref: '#/channels/alarm_area_siren'
    bindings:
      mqtt:
        qos: 1
        retain: true
    x-publishers:
    - alarm-router
    x-subscribers:
    - user
    - console
    - bridge
  alarm_area_state:
    action: send
    channel:
      $ref: '#/channels/alarm_area_state'
    bindings:
      mqtt:
        qos: 1
        retain: true
    x-publishers:
    - alarm-router
    x-subscribers:
    - svm-detector
    - mold-detector
    - trajectory-identifier
    - user
    - console
    - bridge
  bridge_request_entity:
    action: send
    channel:
      $ref: '#/channels/bridge_request_entity'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 10
    x-publishers:
    - alarm-router
    x-subscribers:
    - bridge
  bridge_request_push:
    action: send
    channel:
      $ref: '#/channels/bridge_request_push'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 10
    x-publishers:
    - alarm-router
    x-subscribers:
    - bridge
  bridge_request_states:
    action: send
    channel:
      $ref: '#/channels/bridge_request_states'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 10
    x-publishers:
    - alarm-router
    - trajectory-identifier
    - user
    - console
    x-subscribers:
    - bridge
  bridge_response_entity:
    action: receive
    channel:
      $ref: '#/channels/bridge_response_entity'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 60
    x-publishers:
    - bridge
    x-subscribers:
    - alarm-router
  bridge_response_push:
    action: receive
    channel:
      $ref: '#/channels/bridge_response_push'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 60
    x-publishers:
    - bridge
    x-subscribers:
    - alarm-router
  bridge_sensor:
    action: receive
    channel:
      $ref: '#/channels/bridge_sensor'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 60
    x-publishers:
    - bridge
    x-subscribers:
    - alarm-router
  evidence_link:
    action: send
    channel:
      $ref: '#/channels/evidence_link'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 60
    x-publishers:
    - svm-detector
    x-subscribers:
    - alarm-router
    - trajectory-identifier
    - console
  evidence_tag:
    action: send
    channel:
      $ref: '#/channels/evidence_tag'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 60
    x-publishers:
    - mold-detector
    x-subscribers:
    - alarm-router
    - console
  evidence_walk:
    action: send
    channel:
      $ref: '#/channels/evidence_walk'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 60
    x-publishers:
    - trajectory-identifier
    x-subscribers:
    - alarm-router
    - console
  forwarded:
    action: receive
    channel:
      $ref: '#/channels/forwarded'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 60
    x-publishers:
    - user
    - bridge
    x-subscribers:
    - alarm-router
    - trajectory-identifier
    - user
    - console
  link_features:
    action: send
    channel:
      $ref: '#/channels/link_features'
    bindings:
      mqtt:
        qos: 0
        retain: false
    x-publishers:
    - feature-service
    x-subscribers:
    - svm-detector
  link_health:
    action: send
    channel:
      $ref: '#/channels/link_health'
    bindings:
      mqtt:
        qos: 1
        retain: true
    x-publishers:
    - csi-collector
    x-subscribers:
    - svm-detector
    - csi-collector
    - user
    - console
  link_motion:
    action: send
    channel:
      $ref: '#/channels/link_motion'
    bindings:
      mqtt:
        qos: 1
        retain: true
    x-publishers:
    - svm-detector
    x-subscribers:
    - user
    - console
  link_score:
    action: send
    channel:
      $ref: '#/channels/link_score'
    bindings:
      mqtt:
        qos: 0
        retain: false
    x-publishers:
    - svm-detector
    x-subscribers:
    - user
    - console
  link_tuning:
    action: send
    channel:
      $ref: '#/channels/link_tuning'
    bindings:
      mqtt:
        qos: 1
        retain: true
    x-publishers:
    - svm-detector
    x-subscribers:
    - user
    - console
  link_window:
    action: send
    channel:
      $ref: '#/channels/link_window'
    bindings:
      mqtt:
        qos: 0
        retain: false
    x-publishers:
    - csi-collector
    x-subscribers:
    - feature-service
    - user
    - console
  position:
    action: receive
    channel:
      $ref: '#/channels/position'
    bindings:
      mqtt:
        qos: 0
        retain: false
    x-publishers:
    - user
    - sensor
    x-subscribers:
    - trajectory-identifier
    - console
  receiver_reading:
    action: receive
    channel:
      $ref: '#/channels/receiver_reading'
    bindings:
      mqtt:
        qos: 0
        retain: false
    x-publishers:
    - sensor
    x-subscribers:
    - rssi-collector
    - user
  request_calibrate:
    action: receive
    channel:
      $ref: '#/channels/request_calibrate'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 10
    x-publishers:
    - user
    - console
    x-subscribers:
    - svm-detector
  request_forget_person:
    action: receive
    channel:
      $ref: '#/channels/request_forget_person'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 10
    x-publishers:
    - user
    - console
    x-subscribers:
    - trajectory-identifier
  request_guest_mode:
    action: receive
    channel:
      $ref: '#/channels/request_guest_mode'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 10
    x-publishers:
    - user
    - console
    x-subscribers:
    - trajectory-identifier
  request_identify_drawing:
    action: receive
    channel:
      $ref: '#/channels/request_identify_drawing'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 10
    x-publishers:
    - user
    - console
    x-subscribers:
    - trajectory-identifier
  request_import_walks:
    action: receive
    channel:
      $ref: '#/channels/request_import_walks'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 10
    x-publishers:
    - user
    - console
    x-subscribers:
    - trajectory-identifier
  request_incidents:
    action: receive
    channel:
      $ref: '#/channels/request_incidents'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 10
    x-publishers:
    - user
    - console
    x-subscribers:
    - alarm-router
  request_learn_as:
    action: receive
    channel:
      $ref: '#/channels/request_learn_as'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 10
    x-publishers:
    - user
    - console
    x-subscribers:
    - trajectory-identifier
  request_learn_tag:
    action: receive
    channel:
      $ref: '#/channels/request_learn_tag'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 10
    x-publishers:
    - user
    - console
    x-subscribers:
    - mold-detector
  request_sensitivity:
    action: receive
    channel:
      $ref: '#/channels/request_sensitivity'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 10
    x-publishers:
    - user
    - console
    x-subscribers:
    - svm-detector
  request_teach_situation:
    action: receive
    channel:
      $ref: '#/channels/request_teach_situation'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 10
    x-publishers:
    - user
    - console
    x-subscribers:
    - trajectory-identifier
  request_teach_walk:
    action: receive
    channel:
      $ref: '#/channels/request_teach_walk'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 10
    x-publishers:
    - user
    - console
    x-subscribers:
    - trajectory-identifier
  request_test_notification:
    action: receive
    channel:
      $ref: '#/channels/request_test_notification'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 10
    x-publishers:
    - user
    - console
    x-subscribers:
    - alarm-router
  request_test_siren:
    action: receive
    channel:
      $ref: '#/channels/request_test_siren'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 10
    x-publishers:
    - user
    - console
    x-subscribers:
    - alarm-router
  response_calibrate:
    action: send
    channel:
      $ref: '#/channels/response_calibrate'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 60
    x-publishers:
    - svm-detector
    x-subscribers:
    - user
    - console
  response_forget_person:
    action: send
    channel:
      $ref: '#/channels/response_forget_person'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 60
    x-publishers:
    - trajectory-identifier
    x-subscribers:
    - user
    - console
  response_guest_mode:
    action: send
    channel:
      $ref: '#/channels/response_guest_mode'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 60
    x-publishers:
    - trajectory-identifier
    x-subscribers:
    - user
    - console
  response_identify_drawing:
    action: send
    channel:
      $ref: '#/channels/response_identify_drawing'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 60
    x-publishers:
    - trajectory-identifier
    x-subscribers:
    - user
    - console
  response_import_walks:
    action: send
    channel:
      $ref: '#/channels/response_import_walks'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 60
    x-publishers:
    - trajectory-identifier
    x-subscribers:
    - user
    - console
  response_incidents:
    action: send
    channel:
      $ref: '#/channels/response_incidents'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 60
    x-publishers:
    - alarm-router
    x-subscribers:
    - user
    - console
  response_learn_as:
    action: send
    channel:
      $ref: '#/channels/response_learn_as'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 60
    x-publishers:
    - trajectory-identifier
    x-subscribers:
    - user
    - console
  response_learn_tag:
    action: send
    channel:
      $ref: '#/channels/response_learn_tag'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 60
    x-publishers:
    - mold-detector
    x-subscribers:
    - user
    - console
  response_sensitivity:
    action: send
    channel:
      $ref: '#/channels/response_sensitivity'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 60
    x-publishers:
    - svm-detector
    x-subscribers:
    - user
    - console
  response_teach_situation:
    action: send
    channel:
      $ref: '#/channels/response_teach_situation'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 60
    x-publishers:
    - trajectory-identifier
    x-subscribers:
    - user
    - console
  response_teach_walk:
    action: send
    channel:
      $ref: '#/channels/response_teach_walk'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 60
    x-publishers:
    - trajectory-identifier
    x-subscribers:
    - user
    - console
  response_test_notification:
    action: send
    channel:
      $ref: '#/channels/response_test_notification'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 60
    x-publishers:
    - alarm-router
    x-subscribers:
    - user
    - console
  response_test_siren:
    action: send
    channel:
      $ref: '#/channels/response_test_siren'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 60
    x-publishers:
    - alarm-router
    x-subscribers:
    - user
    - console
  router:
    action: send
    channel:
      $ref: '#/channels/router'
    bindings:
      mqtt:
        qos: 1
        retain: true
        messageExpiryInterval: 30
    x-publishers:
    - alarm-router
    x-subscribers:
    - alarm-router
  sealed_answer:
    action: send
    channel:
      $ref: '#/channels/sealed_answer'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 60
    x-publishers:
    - alarm-router
    x-subscribers:
    - user
    - console
    - bridge
  sealed_key:
    action: send
    channel:
      $ref: '#/channels/sealed_key'
    bindings:
      mqtt:
        qos: 1
        retain: true
    x-publishers:
    - alarm-router
    x-subscribers:
    - user
    - console
    - bridge
    - alarm-router
  sealed_request:
    action: receive
    channel:
      $ref: '#/channels/sealed_request'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 10
    x-publishers:
    - user
    - console
    - bridge
    x-subscribers:
    - alarm-router
  service_notice:
    action: send
    channel:
      $ref: '#/channels/service_notice'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 60
    x-publishers:
    - csi-collector
    - rssi-collector
    - feature-service
    - svm-detector
    - mold-detector
    - trajectory-identifier
    - alarm-router
    - console
    - bridge
    x-subscribers:
    - alarm-router
    - user
    - console
  service_status:
    action: send
    channel:
      $ref: '#/channels/service_status'
    bindings:
      mqtt:
        qos: 1
        retain: true
        messageExpiryInterval: 30
    x-publishers:
    - csi-collector
    - rssi-collector
    - feature-service
    - svm-detector
    - mold-detector
    - trajectory-identifier
    - alarm-router
    - console
    - bridge
    x-subscribers:
    - csi-collector
    - rssi-collector
    - feature-service
    - svm-detector
    - mold-detector
    - trajectory-identifier
    - alarm-router
    - bridge
    - user
    - console
  tag_mold:
    action: send
    channel:
      $ref: '#/channels/tag_mold'
    bindings:
      mqtt:
        qos: 1
        retain: true
    x-publishers:
    - mold-detector
    x-subscribers:
    - user
    - console
  tag_receivers:
    action: send
    channel:
      $ref: '#/channels/tag_receivers'
    bindings:
      mqtt:
        qos: 1
        retain: true
    x-publishers:
    - rssi-collector
    x-subscribers:
    - user
    - console
  tag_state:
    action: send
    channel:
      $ref: '#/channels/tag_state'
    bindings:
      mqtt:
        qos: 1
        retain: true
    x-publishers:
    - mold-detector
    x-subscribers:
    - trajectory-identifier
    - user
    - console
  tag_tuple:
    action: send
    channel:
      $ref: '#/channels/tag_tuple'
    bindings:
      mqtt:
        qos: 0
        retain: false
    x-publishers:
    - rssi-collector
    x-subscribers:
    - mold-detector
    - user
    - console
  walker_drawn:
    action: send
    channel:
      $ref: '#/channels/walker_drawn'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 60
    x-publishers:
    - trajectory-identifier
    x-subscribers:
    - user
    - console
  walker_event:
    action: send
    channel:
      $ref: '#/channels/walker_event'
    bindings:
      mqtt:
        qos: 1
        retain: false
        messageExpiryInterval: 60
    x-publishers:
    - trajectory-identifier
    x-subscribers:
    - user
    - console
  walker_learning:
    action: send
    channel:
      $ref: '#/channels/walker_learning'
    bindings:
      mqtt:
        qos: 1
        retain: true
    x-publishers:
    - trajectory-identifier
    x-subscribers:
    - user
    - console
  walker_situation:
    action: send
    channel:
      $ref: '#/channels/walker_situation'
    bindings:
      mqtt:
        qos: 1
        retain: true
    x-publishers:
    - trajectory-identifier
    x-subscribers:
    - user
    - console
  walker_state:
    action: send
    channel:
      $ref: '#/channels/walker_state'
    bindings:
      mqtt:
        qos: 1
        retain: true
    x-publishers:
    - trajectory-identifier
    x-subscribers:
    - user
    - console
  walker_trace:
    action: send
    channel:
      $ref: '#/channels/walker_trace'
    bindings:
      mqtt:
        qos: 1
        retain: true
    x-publishers:
    - trajectory-identifier
    x-subscribers:
    - user
    - console
components:
  schemas:
    Action:
      description: What a command asks of the panel.
      enum:
      - ARM_AWAY
      - ARM_HOME
      - ARM_NIGHT
      - ARM_VACATION
      - ARM_CUSTOM_BYPASS
      - DISARM
      - TRIGGER
      - PANIC
      - UNDO_BYPASS
      - FALSE_ALARM
      - UNDO_FALSE_ALARM
      - START_WALK_TEST
      - STOP_WALK_TEST
      title: Action
      type: string
    ActiveMover:
      description: A known mover, such as a robot vacuum, whose motion is ignored now.
      properties:
        name:
          description: Its name under `alarm.movers`.
          title: Name
          type: string
        entity:
          description: Its entity in Home Assistant.
          title: Entity
          type: string
        zones:
          anyOf:
          - items:
              type: string
            type: array
          - type: 'null'
          description: Where motion is ignored. Null for everywhere.
          title: Zones
        until:
          description: When motion counts again at the latest, in Unix seconds.
          title: Until
          type: number
      required:
      - name
      - entity
      - zones
      - until
      title: ActiveMover
      type: object
    AlarmState:
      description: Home Assistant's words for the state of an alarm panel.
      enum:
      - disarmed
      - arming
      - armed_away
      - armed_home
      - armed_night
      - armed_vacation
      - armed_custom_bypass
      - pending
      - triggered
      title: AlarmState
      type: string
    AskStates:
      description: A service has missed messages, and wants every state again.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
      title: AskStates
      type: object
    Calibrate:
      description: Start, cancel or undo the calibration of a link. Only cancelling is allowed while armed.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        id:
          description: Chosen by the caller, and repeated in every response.
          maxLength: 128
          minLength: 1
          title: Id
          type: string
        link:
          description: The link's name.
          maxLength: 64
          title: Link
          type: string
        action:
          default: empty
          description: '`empty` learns the empty room; `guided` goes on to slow, normal and fast walking.'
          enum:
          - empty
          - guided
          - cancel
          - reset
          title: Action
          type: string
        delay:
          default: 15
          description: Seconds to leave the room, and in guided training to come back.
          maximum: 300
          minimum: 0
          title: Delay
          type: number
        seconds:
          default: 30
          description: How long each step records.
          maximum: 300
          minimum: 5
          title: Seconds
          type: number
      required:
      - link
      title: Calibrate
      type: object
    Cell:
      description: A box of signal strengths in which the owner has been, with one side per receiver.
      properties:
        low:
          description: Its lower bounds, in dBm.
          items:
            type: number
          title: Low
          type: array
        high:
          description: Its upper bounds, in dBm.
          items:
            type: number
          title: High
          type: array
        share:
          description: Its part of the enrolment.
          maximum: 1
          minimum: 0
          title: Share
          type: number
      required:
      - low
      - high
      - share
      title: Cell
      type: object
    Chip:
      description: The chips that the ESPHome component runs on, by ESPHome's names.
      enum:
      - esp32
      - esp32s2
      - esp32s3
      - esp32c3
      - esp32c5
      - esp32c6
      title: Chip
      type: string
    Command:
      description: An order to the panel. Keys may be in any letter case. A bare action, such as `ARM_AWAY`, is
        taken.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        id:
          description: Chosen by the caller, and repeated in every response.
          maxLength: 128
          minLength: 1
          title: Id
          type: string
        action:
          $ref: '#/components/schemas/Action'
          description: In any letter case. Also spelt `command`, `cmd` or `state`.
        code:
          anyOf:
          - maxLength: 64
            type: string
          - type: 'null'
          default: null
          description: A user's code. Also spelt `pin`, `password` or `pincode`.
          title: Code
        area:
          anyOf:
          - maxLength: 80
            type: string
          - type: 'null'
          default: null
          description: The one area that it is for. By default it is for all.
          title: Area
        bypass:
          default: []
          description: Sources to leave out of this arming. For `UNDO_BYPASS`, those to watch again; by default
            all.
          items:
            maxLength: 80
            type: string
          maxItems: 1000
          title: Bypass
          type: array
        bypass_if_blocking:
          default: []
          description: Sensors to leave out only if they stand in the way when the command arrives.
          items:
            maxLength: 80
            type: string
          maxItems: 1000
          title: Bypass If Blocking
          type: array
        bypass_open_sensors:
          default: false
          description: 'Arm anyway: leave out every sensor that stands in the way. Also spelt `force`.'
          title: Bypass Open Sensors
          type: boolean
        skip_delay:
          default: false
          description: Arm without the exit delay, or end a running one.
          title: Skip Delay
          type: boolean
        incident:
          anyOf:
          - maxLength: 128
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: For `FALSE_ALARM` and `UNDO_FALSE_ALARM`, the incident. By default the latest alarm.
          title: Incident
        sources:
          default: []
          description: For `UNDO_FALSE_ALARM`, sources to trust again, in place of an incident's.
          items:
            maxLength: 80
            type: string
          maxItems: 1000
          title: Sources
          type: array
      required:
      - action
      title: Command
      type: object
    DrawnTrace:
      description: The guesses along a drawn walk.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        id:
          description: The id of the request.
          maxLength: 128
          minLength: 1
          title: Id
          type: string
        points:
          description: One for each drawn point.
          items:
            $ref: '#/components/schemas/TracePoint'
          title: Points
          type: array
      required:
      - id
      - points
      title: DrawnTrace
      type: object
    EntityOrder:
      description: An order to a siren, switch, light or media player that the configuration names.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        id:
          description: Chosen by the caller, and repeated in every response.
          maxLength: 128
          minLength: 1
          title: Id
          type: string
        entity:
          description: The entity.
          maxLength: 255
          pattern: ^[a-z0-9_]+\.[a-z0-9_]+$
          title: Entity
          type: string
        action:
          description: '`speak` says `text`. `play` sounds `text` as a siren''s tone or a player''s media.'
          enum:
          - 'on'
          - 'off'
          - speak
          - play
          title: Action
          type: string
        text:
          default: ''
          description: What to say or play.
          maxLength: 2000
          title: Text
          type: string
        seconds:
          anyOf:
          - exclusiveMinimum: 0
            maximum: 3600
            type: number
          - type: 'null'
          default: null
          description: How long to sound, where the entity can be told so.
          title: Seconds
        volume:
          anyOf:
          - maximum: 1
            minimum: 0
            type: number
          - type: 'null'
          default: null
          description: How loud, where the entity can be told so.
          title: Volume
      required:
      - entity
      - action
      title: EntityOrder
      type: object
    Event:
      description: Something that happened at the panel.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        id:
          description: The same when the event is delivered twice.
          maxLength: 128
          minLength: 1
          title: Id
          type: string
        event_type:
          $ref: '#/components/schemas/EventType'
          description: What happened.
        time:
          description: Unix seconds.
          title: Time
          type: number
        detail:
          description: The cause, in plain words.
          maxLength: 2000
          title: Detail
          type: string
        state:
          $ref: '#/components/schemas/AlarmState'
          description: The panel's state afterwards.
        area:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The area whose panel it is. Null for the whole house, and in a house with no areas.
          title: Area
        mode:
          anyOf:
          - $ref: '#/components/schemas/Mode'
          - type: 'null'
          default: null
          description: The mode that the panel is armed in.
        asked_mode:
          anyOf:
          - $ref: '#/components/schemas/Mode'
          - type: 'null'
          default: null
          description: For a refusal to arm, the mode that was asked for.
        hazard:
          anyOf:
          - enum:
            - smoke
            - gas
            - water
            type: string
          - type: 'null'
          default: null
          description: Set when it tells of smoke, gas or water, and not of an intruder.
          title: Hazard
        incident:
          anyOf:
          - maxLength: 128
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: The incident that it belongs to.
          title: Incident
        confirmed:
          default: false
          description: Whether the pending or triggered alarm is confirmed.
          title: Confirmed
          type: boolean
        source:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The source that caused it.
          title: Source
        zone:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: That source's zone.
          title: Zone
        origins:
          default: []
          description: What that source's verdict was computed from.
          items:
            type: string
          title: Origins
          type: array
        sources:
          default: []
          description: 'All concerned: the incident''s so far in order, or those open, bypassed or in trouble.'
          items:
            type: string
          title: Sources
          type: array
        zones:
          default: []
          description: The incident's zones so far, in order.
          items:
            type: string
          title: Zones
          type: array
        user:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: Whose code was used.
          title: User
        reason:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: 'For rules: why a command was refused, such as `not_ready`, or the kind of a notice or trouble.'
          title: Reason
        delay:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          description: Seconds of the exit delay, entry delay, alarm or lock-out that starts.
          title: Delay
      required:
      - event_type
      - time
      - detail
      - state
      title: Event
      type: object
    EventType:
      description: What an event tells of.
      enum:
      - arming
      - armed
      - disarmed
      - bypassed
      - bypass_ended
      - pending
      - triggered
      - confirmed
      - evidence
      - siren_on
      - siren_off
      - hazard
      - hazard_cleared
      - false_alarm
      - alarm_ended
      - delay_resumed
      - noted
      - suspicion
      - would_have_triggered
      - refused
      - wrong_code
      - locked_out
      - trouble
      - trouble_cleared
      - jamming
      - broker_lost
      - broker_restored
      - storage_failed
      - walk_test
      - notice
      - duress
      title: EventType
      type: string
    Evidence:
      description: A detector's present verdict on one source. Sent on each change and as a heartbeat.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        kind:
          description: Which detector speaks.
          enum:
          - link
          - tag
          - walk
          title: Kind
          type: string
        source:
          description: The link, the tag, or `walker`.
          maxLength: 64
          title: Source
          type: string
        run:
          description: New at every start of the detector.
          maxLength: 128
          minLength: 1
          title: Run
          type: string
        sequence:
          description: Rises within a run, so that a repeated or overtaken message can be ignored.
          minimum: 0
          title: Sequence
          type: integer
        active:
          anyOf:
          - type: boolean
          - type: 'null'
          description: Motion, an unusual carrier or a stranger. Null when not known.
          title: Active
        held:
          default: 0
          description: For how many seconds `active` has had this value.
          minimum: 0
          title: Held
          type: number
        score:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          description: The motion score or the anomaly.
          title: Score
        faint:
          default: false
          description: Whether a link's motion stands out only against its quiet floor. Such motion must recur to
            count.
          title: Faint
          type: boolean
        headroom:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          description: How far a link's highest score since its last message lay above its threshold.
          title: Headroom
        zone:
          anyOf:
          - maxLength: 64
            type: string
          - type: 'null'
          default: null
          description: Where it is, if the detector knows.
          title: Zone
        origins:
          default: []
          description: 'What the verdict was computed from: `link:hall`, `sensor:front_door`, `tag:ann_keys`.'
          items:
            type: string
          maxItems: 1000
          title: Origins
          type: array
        transmitter:
          anyOf:
          - maxLength: 2000
            type: string
          - type: 'null'
          default: null
          description: The transmitter that a link follows, where its format names one.
          title: Transmitter
        detail:
          default: ''
          description: The reason, in plain words. For a null verdict, why there is none.
          maxLength: 2000
          title: Detail
          type: string
      required:
      - kind
      - source
      - run
      - sequence
      - active
      title: Evidence
      type: object
    ExternalClient:
      description: The broker's other clients.
      enum:
      - user
      - console
      - bridge
      - sensor
      title: ExternalClient
      type: string
    Features:
      description: What one window says about motion.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        link:
          description: The link's name.
          maxLength: 64
          title: Link
          type: string
        stream:
          description: The window's stream.
          maxLength: 128
          minLength: 1
          title: Stream
          type: string
        sequence:
          description: The window's sequence number.
          minimum: 0
          title: Sequence
          type: integer
        time:
          description: The window's end, in Unix seconds.
          title: Time
          type: number
        transmitter:
          anyOf:
          - maxLength: 128
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: Whose packets these are, if the format tells.
          title: Transmitter
        feature_set:
          default: 1
          description: The version of the two lists below.
          title: Feature Set
          type: integer
        rate:
          description: Packets per second within the window.
          minimum: 0
          title: Rate
          type: number
        default:
          type: array
          items:
            type: number
          maxItems: 100
          default: []
          description: The default method's features, in the order of `FEATURE_NAMES`. Empty if the window is unfit.
          title: Default
        paper:
          default: []
          description: Wi-Alarm's alpha and beta. Empty if the window is unfit.
          items:
            type: number
          maxItems: 100
          title: Paper
          type: array
        profile:
          default: []
          description: The latest shape of the amplitudes across the tones, free of gain, as cosine coefficients.
          items:
            type: number
          maxItems: 100
          title: Profile
          type: array
        noise:
          default: []
          description: For each number of `profile`, its usual squared change from one packet to the next.
          items:
            minimum: 1.0e-30
            type: number
          maxItems: 100
          title: Noise
          type: array
        unfit:
          default: ''
          description: Why the window has no features.
          maxLength: 2000
          title: Unfit
          type: string
        unfit_detail:
          anyOf:
          - $ref: '#/components/schemas/Problem'
          - type: 'null'
          default: null
          description: The same cause as data.
      required:
      - link
      - stream
      - sequence
      - time
      - rate
      title: Features
      type: object
    ForgetPerson:
      description: Delete a person's walks, and take them out of the model.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        id:
          description: Chosen by the caller, and repeated in every response.
          maxLength: 128
          minLength: 1
          title: Id
          type: string
        person:
          description: Whom.
          maxLength: 64
          minLength: 1
          pattern: ^[^\x00-\x1f]*$
          title: Person
          type: string
      required:
      - person
      title: ForgetPerson
      type: object
    ForwardedState:
      description: The state of a Home Assistant entity, as the bridge or the forwarding blueprint sends it.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        state:
          description: 'Home Assistant''s word: `on`, `off`, `unavailable` or `unknown`.'
          maxLength: 255
          title: State
          type: string
        repeat:
          default: false
          description: True when it is sent on a timer or at a start, and not because it has just changed.
          title: Repeat
          type: boolean
        changed:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          description: When Home Assistant saw it take this state, in Unix seconds. The blueprint leaves it out.
          title: Changed
      required:
      - state
      title: ForwardedState
      type: object
    GuestMode:
      description: While guests are expected, nothing is learnt and nobody is called a stranger.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        id:
          description: Chosen by the caller, and repeated in every response.
          maxLength: 128
          minLength: 1
          title: Id
          type: string
        'on':
          description: Whether they are.
          title: 'On'
          type: boolean
      required:
      - 'on'
      title: GuestMode
      type: object
    Hazard:
      description: Smoke, gas or water that a sensor reports now.
      properties:
        source:
          description: The sensor.
          title: Source
          type: string
        kind:
          description: What it senses.
          enum:
          - smoke
          - gas
          - water
          title: Kind
          type: string
        detail:
          description: The same in plain words.
          maxLength: 2000
          title: Detail
          type: string
      required:
      - source
      - kind
      - detail
      title: Hazard
      type: object
    IdentifyDrawing:
      description: Guess along a drawn walk, or along two tracks. Nothing is stored, and no evidence is raised.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        id:
          description: Chosen by the caller, and repeated in every response.
          maxLength: 128
          minLength: 1
          title: Id
          type: string
        points:
          description: The whole walk so far, or the carer's track.
          items:
            $ref: '#/components/schemas/Spot'
          maxItems: 200
          minItems: 1
          title: Points
          type: array
        child:
          default: []
          description: The child's track, to ask for a situation. The shorter track stays at its last point.
          items:
            $ref: '#/components/schemas/Spot'
          maxItems: 200
          title: Child
          type: array
      required:
      - points
      title: IdentifyDrawing
      type: object
    ImportWalks:
      description: Add past events to the history. An event that is there already is not added again.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        id:
          description: Chosen by the caller, and repeated in every response.
          maxLength: 128
          minLength: 1
          title: Id
          type: string
        events:
          description: One batch.
          items:
            $ref: '#/components/schemas/ImportedEvent'
          maxItems: 5000
          title: Events
          type: array
        last:
          default: true
          description: Whether no more batches follow, so that learning can start.
          title: Last
          type: boolean
      required:
      - events
      title: ImportWalks
      type: object
    ImportedEvent:
      description: A sensor going active.
      properties:
        time:
          description: Unix seconds.
          maximum: 100000000000
          minimum: 0
          title: Time
          type: number
        sensor:
          description: Its name in the configuration, or its Home Assistant entity.
          maxLength: 255
          minLength: 1
          title: Sensor
          type: string
        person:
          anyOf:
          - maxLength: 64
            minLength: 1
            pattern: ^[^\x00-\x1f]*$
            type: string
          - type: 'null'
          default: null
          description: Who set it off, if known.
          title: Person
      required:
      - time
      - sensor
      title: ImportedEvent
      type: object
    Incident:
      description: Everything from the first evidence to disarming.
      properties:
        id:
          description: Repeated in each of its events.
          maxLength: 128
          minLength: 1
          title: Id
          type: string
        started:
          description: Unix seconds.
          title: Started
          type: number
        ended:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          description: Null while it is open.
          title: Ended
        mode:
          anyOf:
          - $ref: '#/components/schemas/Mode'
          - type: 'null'
          default: null
          description: The mode at its start. Null if an always-on source started it while disarmed.
        area:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: Its area. Null in a house with no areas.
          title: Area
        hazard:
          anyOf:
          - enum:
            - smoke
            - gas
            - water
            type: string
          - type: 'null'
          default: null
          description: Set when smoke or gas started it.
          title: Hazard
        trial:
          default: false
          description: Whether it happened in a trial, so that nothing really sounded.
          title: Trial
          type: boolean
        outcome:
          default: entry
          description: The furthest that it went. `entry` means that no alarm was raised.
          enum:
          - entry
          - unconfirmed
          - confirmed
          title: Outcome
          type: string
        cause:
          description: The first evidence, in plain words.
          maxLength: 2000
          title: Cause
          type: string
        zones:
          default: []
          description: In the order that they were first reached. After an alarm, the homecoming is left out.
          items:
            type: string
          title: Zones
          type: array
        sources:
          default: []
          description: In the order that they first reported, likewise.
          items:
            type: string
          title: Sources
          type: array
        steps:
          default: []
          description: Every change of place in order, returns included, up to a limit.
          items:
            $ref: '#/components/schemas/Step'
          title: Steps
          type: array
        sirens:
          anyOf:
          - items:
              $ref: '#/components/schemas/SirenSpan'
            type: array
          - type: 'null'
          default: null
          description: When the siren sounded. Empty if it stayed off, and null in a record too old to say.
          title: Sirens
        false_alarm:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The user who marked it as a false alarm.
          title: False Alarm
        changes:
          default: []
          description: What its sensors and links reported, up to a limit, for replay. Left out of `alarm/incidents`.
          items:
            $ref: '#/components/schemas/SourceChange'
          title: Changes
          type: array
        disarmed_by:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The user who ended it.
          title: Disarmed By
        timeline:
          default: []
          description: Its events, oldest first.
          items:
            $ref: '#/components/schemas/Event'
          title: Timeline
          type: array
        omitted:
          default: 0
          description: How many events were left out of the middle of a long timeline.
          title: Omitted
          type: integer
      required:
      - started
      - cause
      title: Incident
      type: object
    IncidentPage:
      description: A page of the stored incidents.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        id:
          description: The id of the request.
          maxLength: 128
          minLength: 1
          title: Id
          type: string
        incidents:
          description: Newest first.
          items:
            $ref: '#/components/schemas/Incident'
          title: Incidents
          type: array
        more:
          description: Whether older ones follow.
          title: More
          type: boolean
      required:
      - id
      - incidents
      - more
      title: IncidentPage
      type: object
    IncidentQuery:
      description: Asks for a page of the stored incidents.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        id:
          description: Chosen by the caller, and repeated in every response.
          maxLength: 128
          minLength: 1
          title: Id
          type: string
        before:
          anyOf:
          - maxLength: 128
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: The id of the oldest incident that the caller has. Null for the newest page.
          title: Before
        alarms_only:
          default: false
          description: Leave out those that raised no alarm.
          title: Alarms Only
          type: boolean
        limit:
          default: 10
          description: The most incidents on the page.
          maximum: 20
          minimum: 1
          title: Limit
          type: integer
      title: IncidentQuery
      type: object
    Incidents:
      description: The latest incidents.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        incidents:
          description: Newest first.
          items:
            $ref: '#/components/schemas/Incident'
          title: Incidents
          type: array
      required:
      - incidents
      title: Incidents
      type: object
    LastAlarm:
      description: An alarm that nobody has answered by disarming.
      properties:
        time:
          description: When it was raised, in Unix seconds.
          title: Time
          type: number
        cause:
          description: What raised it.
          maxLength: 2000
          title: Cause
          type: string
        confirmed:
          description: Whether it was confirmed.
          title: Confirmed
          type: boolean
        incident:
          anyOf:
          - maxLength: 128
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: Its incident.
          title: Incident
        hazard:
          anyOf:
          - enum:
            - smoke
            - gas
            - water
            type: string
          - type: 'null'
          default: null
          description: Set for smoke or gas.
          title: Hazard
      required:
      - time
      - cause
      - confirmed
      title: LastAlarm
      type: object
    Learn:
      description: Steers the learning of one tag.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        id:
          description: Chosen by the caller, and repeated in every response.
          maxLength: 128
          minLength: 1
          title: Id
          type: string
        tag:
          description: The tag's name.
          maxLength: 64
          title: Tag
          type: string
        action:
          description: '`start` or `stop` an enrolment, add the last unusual spell with `that_was_me`, or `forget`
            all.'
          enum:
          - start
          - stop
          - that_was_me
          - forget
          title: Action
          type: string
      required:
      - tag
      - action
      title: Learn
      type: object
    LearnAs:
      description: Learn the coming walks as one person's.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        id:
          description: Chosen by the caller, and repeated in every response.
          maxLength: 128
          minLength: 1
          title: Id
          type: string
        person:
          anyOf:
          - maxLength: 64
            minLength: 1
            pattern: ^[^\x00-\x1f]*$
            type: string
          - type: 'null'
          description: Who is walking. Null stops it, and learns from what was collected.
          title: Person
        minutes:
          default: 60
          description: When it stops by itself.
          exclusiveMinimum: 0
          maximum: 1440
          title: Minutes
          type: number
      required:
      - person
      title: LearnAs
      type: object
    LinkHealth:
      description: How well packets arrive on one link.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        link:
          description: The link's name.
          maxLength: 64
          title: Link
          type: string
        rate:
          description: Good packets per second.
          minimum: 0
          title: Rate
          type: number
        packets:
          description: Good packets since the start.
          minimum: 0
          title: Packets
          type: integer
        rejected:
          additionalProperties:
            minimum: 0
            type: integer
          default: {}
          description: Packets dropped since the start, by cause.
          title: Rejected
          type: object
        transmitter:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: The MAC address that the link follows, where the format names it.
          title: Transmitter
        channel:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          description: The Wi-Fi channel, where the format names it.
          title: Channel
        layout:
          anyOf:
          - maxLength: 2000
            type: string
          - type: 'null'
          default: null
          description: The kind of frame and the order of tones that the link follows, in words.
          title: Layout
        sensor:
          anyOf:
          - $ref: '#/components/schemas/WifiSensorStatus'
          - type: 'null'
          default: null
          description: What is last known of the board, for a link with a key. It outlasts a silence.
        problem:
          anyOf:
          - maxLength: 2000
            type: string
          - type: 'null'
          default: null
          description: What is wrong and how to fix it. Null when all is well.
          title: Problem
        problem_detail:
          anyOf:
          - $ref: '#/components/schemas/Problem'
          - type: 'null'
          default: null
          description: The same problem as data.
      required:
      - link
      - rate
      - packets
      title: LinkHealth
      type: object
    Mode:
      description: A way to arm the panel.
      enum:
      - away
      - home
      - night
      - vacation
      title: Mode
      type: string
    Motion:
      description: Whether something moves on a link. Sent on each change, and otherwise about once a minute.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        link:
          description: The link's name.
          maxLength: 64
          title: Link
          type: string
        time:
          description: When the verdict was reached, in Unix seconds.
          title: Time
          type: number
        motion:
          anyOf:
          - type: boolean
          - type: 'null'
          description: Null when not known. Motion is held through short pauses, so it may outlast a high score.
          title: Motion
        score:
          anyOf:
          - type: number
          - type: 'null'
          description: 'How much like motion the link looks: about -1 or less in a quiet room, and 1 or more for
            a walk.'
          title: Score
        threshold:
          description: Motion starts when the score passes this. It follows the link's quiet floor, within bounds.
          title: Threshold
          type: number
        problem:
          anyOf:
          - maxLength: 2000
            type: string
          - type: 'null'
          default: null
          description: Why there is no verdict, or what else is wrong with the link. Null when all is well.
          title: Problem
        problem_detail:
          anyOf:
          - $ref: '#/components/schemas/Problem'
          - type: 'null'
          default: null
          description: The same problem as data.
      required:
      - link
      - time
      - motion
      - score
      - threshold
      title: Motion
      type: object
    Notice:
      description: Something changed that users should know of, such as a calibration or a new transmitter.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        id:
          description: The same if the notice arrives twice.
          maxLength: 128
          minLength: 1
          title: Id
          type: string
        event_type:
          description: What changed, such as `calibrated`.
          maxLength: 64
          title: Event Type
          type: string
        subject:
          description: The link, tag or person concerned.
          maxLength: 2000
          title: Subject
          type: string
        detail:
          description: The change, in plain words.
          maxLength: 2000
          title: Detail
          type: string
        time:
          description: Unix seconds.
          title: Time
          type: number
      required:
      - event_type
      - subject
      - detail
      - time
      title: Notice
      type: object
    NotificationTest:
      description: Send a test notification, as urgently as an alarm's.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        id:
          description: Chosen by the caller, and repeated in every response.
          maxLength: 128
          minLength: 1
          title: Id
          type: string
        recipient:
          anyOf:
          - maxLength: 64
            type: string
          - type: 'null'
          default: null
          description: A name under `alarm.notify`. By default, all.
          title: Recipient
      title: NotificationTest
      type: object
    PanelDetail:
      description: The panel's state with all that explains it.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        state:
          $ref: '#/components/schemas/AlarmState'
          description: The same word as on `alarm/state`.
        mode:
          anyOf:
          - $ref: '#/components/schemas/Mode'
          - type: 'null'
          description: The mode that it is armed, or arming, in.
        modes:
          description: The modes on offer.
          items:
            $ref: '#/components/schemas/Mode'
          title: Modes
          type: array
        code_arm_required:
          description: Whether arming a disarmed panel needs a code.
          title: Code Arm Required
          type: boolean
        user:
          anyOf:
          - type: string
          - type: 'null'
          description: Who last armed or disarmed it.
          title: User
        delay_ends:
          anyOf:
          - type: number
          - type: 'null'
          description: When the exit delay, entry delay or alarm ends, in Unix seconds.
          title: Delay Ends
        cause:
          description: What started the pending or triggered alarm.
          maxLength: 2000
          title: Cause
          type: string
        confirmed:
          description: Whether that alarm is confirmed.
          title: Confirmed
          type: boolean
        siren:
          description: Whether the siren output is on.
          title: Siren
          type: boolean
        incident:
          anyOf:
          - maxLength: 128
            minLength: 1
            type: string
          - type: 'null'
          description: The open incident.
          title: Incident
        zones:
          description: Its zones so far, in order.
          items:
            type: string
          title: Zones
          type: array
        ready:
          description: Whether the first mode on offer can be armed.
          title: Ready
          type: boolean
        not_ready:
          additionalProperties:
            maxLength: 2000
            type: string
          description: Why not, for each mode that cannot.
          propertyNames:
            $ref: '#/components/schemas/Mode'
          title: Not Ready
          type: object
        open_sensors:
          description: Doors, windows and tamper switches that are open.
          items:
            type: string
          title: Open Sensors
          type: array
        unknown_sensors:
          description: Sensors not yet heard from.
          items:
            type: string
          title: Unknown Sensors
          type: array
        bypassed:
          description: Sources left out of this arming.
          items:
            type: string
          title: Bypassed
          type: array
        troubles:
          description: Empty when all is well.
          items:
            $ref: '#/components/schemas/Trouble'
          title: Troubles
          type: array
        locked_until:
          anyOf:
          - type: number
          - type: 'null'
          description: When the lock-out after wrong codes ends, in Unix seconds.
          title: Locked Until
        walk_test:
          description: Whether a walk test is running.
          title: Walk Test
          type: boolean
        walk_test_result:
          default: ''
          description: Which sources saw the user in the running or last one.
          maxLength: 2000
          title: Walk Test Result
          type: string
        area:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: Its area. Null for the master, and in a house with no areas.
          title: Area
        areas:
          additionalProperties:
            $ref: '#/components/schemas/AlarmState'
          default: {}
          description: On the master, the state of each area.
          title: Areas
          type: object
        after_delay:
          anyOf:
          - $ref: '#/components/schemas/AlarmState'
          - type: 'null'
          default: null
          description: The state that follows when `delay_ends`.
        last_alarm:
          anyOf:
          - $ref: '#/components/schemas/LastAlarm'
          - type: 'null'
          default: null
          description: The gravest alarm since the last disarming. It stays after the siren time.
        readiness:
          additionalProperties:
            $ref: '#/components/schemas/Readiness'
          default: {}
          description: For each mode on offer, the sensors that are in the way or unverified.
          propertyNames:
            $ref: '#/components/schemas/Mode'
          title: Readiness
          type: object
        hazards:
          default: []
          description: Smoke, gas and water that are reported now.
          items:
            $ref: '#/components/schemas/Hazard'
          title: Hazards
          type: array
        movers:
          default: []
          description: Known movers whose motion is ignored now.
          items:
            $ref: '#/components/schemas/ActiveMover'
          title: Movers
          type: array
        suspects:
          default: []
          description: Sources that have lost trust. `alarm/sources` says why.
          items:
            type: string
          title: Suspects
          type: array
        codes_are_digits:
          default: true
          description: Whether every code can be typed on a number pad.
          title: Codes Are Digits
          type: boolean
        trial:
          default: false
          description: Whether this is a trial, in which nothing sounds and nothing is sent.
          title: Trial
          type: boolean
      required:
      - state
      - mode
      - modes
      - code_arm_required
      - user
      - delay_ends
      - cause
      - confirmed
      - siren
      - incident
      - zones
      - ready
      - not_ready
      - open_sensors
      - unknown_sensors
      - bypassed
      - troubles
      - locked_until
      - walk_test
      title: PanelDetail
      type: object
    Position:
      description: Where someone under supervision is. Send `room`, or `x` and `y`, at least every five minutes.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        x:
          anyOf:
          - maximum: 10000
            minimum: -10000
            type: number
          - type: 'null'
          default: null
          description: Metres from the left of the floor plan.
          title: X
        y:
          anyOf:
          - maximum: 10000
            minimum: -10000
            type: number
          - type: 'null'
          default: null
          description: Metres from the top of the floor plan.
          title: Y
        room:
          anyOf:
          - maxLength: 64
            type: string
          - type: 'null'
          default: null
          description: The room.
          title: Room
      title: Position
      type: object
    Problem:
      description: Something that is wrong now. Programs go by `subject` and `code`; the sentences may be reworded.
      properties:
        subject:
          description: 'What it concerns: a source such as `link:hall`, or a part of a service such as `broker`.'
          maxLength: 2000
          title: Subject
          type: string
        code:
          description: The kind of fault, such as `no_packets`.
          maxLength: 64
          title: Code
          type: string
        cause:
          description: What is wrong, in plain words.
          maxLength: 2000
          title: Cause
          type: string
        fix:
          default: ''
          description: What to do about it, where that is known.
          maxLength: 2000
          title: Fix
          type: string
      required:
      - subject
      - code
      - cause
      title: Problem
      type: object
    Push:
      description: A notification for the Home Assistant app on a phone.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        id:
          description: Chosen by the caller, and repeated in every response.
          maxLength: 128
          minLength: 1
          title: Id
          type: string
        phone:
          description: Its notify action, such as `mobile_app_anns_phone`.
          maxLength: 64
          title: Phone
          type: string
        title:
          description: The first line.
          maxLength: 2000
          title: Title
          type: string
        body:
          description: The text.
          maxLength: 2000
          title: Body
          type: string
        urgent:
          default: false
          description: Whether it must get through a silenced phone.
          title: Urgent
          type: boolean
        tag:
          anyOf:
          - maxLength: 128
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: A later notification with the same tag replaces this one.
          title: Tag
        buttons:
          default: []
          description: What the user can do from it.
          items:
            $ref: '#/components/schemas/PushButton'
          maxItems: 3
          title: Buttons
          type: array
      required:
      - phone
      - title
      - body
      title: Push
      type: object
    PushButton:
      description: A button on a phone's notification.
      properties:
        title:
          description: Its label.
          maxLength: 2000
          title: Title
          type: string
        command:
          additionalProperties:
            anyOf:
            - type: string
            - type: boolean
            - items:
                type: string
              type: array
          description: The fields of the `alarm/command` that it sends, without a code.
          title: Command
          type: object
        asks_code:
          default: true
          description: Whether the user must give a code.
          title: Asks Code
          type: boolean
      required:
      - title
      - command
      title: PushButton
      type: object
    Readiness:
      description: How well the sensors that count in one mode are known.
      properties:
        blocking:
          default: []
          description: Open or unavailable, so they must be bypassed.
          items:
            type: string
          title: Blocking
          type: array
        unverified:
          default: []
          description: Their state is not known for certain. They do not block arming.
          items:
            type: string
          title: Unverified
          type: array
      title: Readiness
      type: object
    Reading:
      description: What any scanner can send. Without `id` and `rssi` it only says that the scanner works.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        id:
          anyOf:
          - maxLength: 200
            type: string
          - type: 'null'
          default: null
          description: The address, iBeacon id or ESPresense id of the device heard.
          title: Id
        rssi:
          anyOf:
          - maximum: -1
            minimum: -130
            type: number
          - type: 'null'
          default: null
          description: Its signal strength, in dBm.
          title: Rssi
        online:
          default: true
          description: False in the scanner's last will.
          title: Online
          type: boolean
      title: Reading
      type: object
    Response:
      description: 'An answer to a request: any number of `working`, then one `done` or `refused`.'
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        id:
          description: The id of the request.
          maxLength: 128
          minLength: 1
          title: Id
          type: string
        status:
          description: Only `working` is followed by another answer.
          enum:
          - working
          - done
          - refused
          title: Status
          type: string
        detail:
          default: ''
          description: What is happening, what was done, or why not.
          maxLength: 2000
          title: Detail
          type: string
        progress:
          anyOf:
          - maximum: 1
            minimum: 0
            type: number
          - type: 'null'
          default: null
          description: How much of the work is done, where that is known.
          title: Progress
      required:
      - id
      - status
      title: Response
      type: object
    RouterClaim:
      description: One router's claim to the panel. It is repeated every 3 s.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        installation:
          description: The same for one data folder on one machine.
          maxLength: 64
          title: Installation
          type: string
        run:
          description: New at every start.
          maxLength: 128
          minLength: 1
          title: Run
          type: string
        host:
          description: The name of its machine or container.
          maxLength: 2000
          title: Host
          type: string
        role:
          description: Only a leading router takes commands, switches sirens and publishes states.
          enum:
          - starting
          - leading
          - standing_back
          - stopped
          title: Role
          type: string
        led:
          default: 0
          description: For how many seconds it has been leading.
          minimum: 0
          title: Led
          type: number
        armed:
          default: false
          description: Whether any of its areas is armed.
          title: Armed
          type: boolean
      required:
      - installation
      - run
      - host
      - role
      title: RouterClaim
      type: object
    Score:
      description: The verdict on one window.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        link:
          description: The link's name.
          maxLength: 64
          title: Link
          type: string
        time:
          description: When the verdict was reached, in Unix seconds.
          title: Time
          type: number
        motion:
          anyOf:
          - type: boolean
          - type: 'null'
          description: Null when not known. Motion is held through short pauses, so it may outlast a high score.
          title: Motion
        score:
          anyOf:
          - type: number
          - type: 'null'
          description: 'How much like motion the link looks: about -1 or less in a quiet room, and 1 or more for
            a walk.'
          title: Score
        threshold:
          description: Motion starts when the score passes this. It follows the link's quiet floor, within bounds.
          title: Threshold
          type: number
      required:
      - link
      - time
      - motion
      - score
      - threshold
      title: Score
      type: object
    SealedAnswer:
      description: An answer that only the caller can read, and that only the router can have written.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        id:
          description: The id of the request.
          maxLength: 128
          minLength: 1
          title: Id
          type: string
        box:
          description: A libsodium secret box around the answer.
          format: base64url
          title: Box
          type: string
      required:
      - id
      - box
      title: SealedAnswer
      type: object
    SealedRequest:
      description: A request that only the router can read, and that it takes once.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        box:
          description: A libsodium sealed box around the request, its challenge and the key for its answer.
          format: base64url
          maxLength: 120000
          title: Box
          type: string
      required:
      - box
      title: SealedRequest
      type: object
    SealingKey:
      description: What a client needs to seal a request.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        key:
          description: The router's public X25519 key.
          format: base64url
          maxLength: 32
          minLength: 32
          title: Key
          type: string
        challenge:
          description: It changes at each connection and every half minute, so that an old request is worthless.
          maxLength: 128
          minLength: 1
          title: Challenge
          type: string
      required:
      - key
      - challenge
      title: SealingKey
      type: object
    SensorCheck:
      description: What Home Assistant knows of a sensor that reports to us directly over MQTT.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        active:
          description: Open, moving or tampered with.
          title: Active
          type: boolean
        changed:
          description: When Home Assistant saw it take this state, in Unix seconds.
          title: Changed
          type: number
        reported:
          description: Whether the device itself has reported since Home Assistant last lost sight of it.
          title: Reported
          type: boolean
      required:
      - active
      - changed
      - reported
      title: SensorCheck
      type: object
    Service:
      description: The seven services.
      enum:
      - csi-collector
      - rssi-collector
      - feature-service
      - svm-detector
      - mold-detector
      - trajectory-identifier
      - alarm-router
      title: Service
      type: string
    SetSensitivity:
      description: Override a link's configured sensitivity. Refused while armed.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        id:
          description: Chosen by the caller, and repeated in every response.
          maxLength: 128
          minLength: 1
          title: Id
          type: string
        link:
          description: The link's name.
          maxLength: 64
          title: Link
          type: string
        sensitivity:
          description: From -3 (only strong motion) to 3 (the faintest).
          maximum: 3
          minimum: -3
          title: Sensitivity
          type: integer
      required:
      - link
      - sensitivity
      title: SetSensitivity
      type: object
    Siren:
      description: The state of the siren output.
      enum:
      - 'ON'
      - 'OFF'
      title: Siren
      type: string
    SirenSpan:
      description: One sounding of the siren.
      properties:
        started:
          description: Unix seconds.
          title: Started
          type: number
        ended:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          description: Null while it sounds.
          title: Ended
      required:
      - started
      title: SirenSpan
      type: object
    SirenTest:
      description: Sound sirens briefly. It is refused while their area is armed.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        id:
          description: Chosen by the caller, and repeated in every response.
          maxLength: 128
          minLength: 1
          title: Id
          type: string
        siren:
          anyOf:
          - maxLength: 2000
            type: string
          - type: 'null'
          default: null
          description: The `entity`, `device` or `topic` of one siren. By default, all.
          title: Siren
        seconds:
          default: 3
          description: How long they sound.
          maximum: 30
          minimum: 1
          title: Seconds
          type: number
      title: SirenTest
      type: object
    SituationState:
      description: What the two people under supervision are doing. What is not known is null.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        situation:
          anyOf:
          - maxLength: 2000
            type: string
          - type: 'null'
          default: null
          description: The taught situation that fits their last ten points.
          title: Situation
        confidence:
          anyOf:
          - maximum: 1
            minimum: 0
            type: number
          - type: 'null'
          default: null
          description: How clearly it fits better than the others.
          title: Confidence
        apart:
          anyOf:
          - type: boolean
          - type: 'null'
          default: null
          description: Whether they have been apart for longer than the set time.
          title: Apart
        carer:
          anyOf:
          - maxLength: 2000
            type: string
          - type: 'null'
          default: null
          description: The carer's room or grid cell, or `away`.
          title: Carer
        child:
          anyOf:
          - maxLength: 2000
            type: string
          - type: 'null'
          default: null
          description: The child's room or grid cell, or `away`.
          title: Child
      title: SituationState
      type: object
    SourceChange:
      maxItems: 4
      minItems: 3
      prefixItems:
      - title: After
        type: number
      - title: Source
        type: string
      - title: Active
        type: boolean
      - default: false
        title: Faint
        type: boolean
      type: array
    SourceStatus:
      description: One link, sensor or verdict, as the router sees it.
      properties:
        source:
          description: Its kind and name.
          title: Source
          type: string
        kind:
          description: What it senses. `motion` is a motion sensor, `link` is Wi-Fi motion.
          enum:
          - door
          - window
          - motion
          - tamper
          - vibration
          - wifi_motion
          - smoke
          - gas
          - water
          - link
          - tag
          - walk
          title: Kind
          type: string
        zone:
          anyOf:
          - type: string
          - type: 'null'
          description: Its zone.
          title: Zone
        state:
          description: '`active` is open, moving, tampered with or unusual.'
          enum:
          - clear
          - active
          - unknown
          - unavailable
          title: State
          type: string
        watched:
          description: Whether it counts in the panel's present state.
          title: Watched
          type: boolean
        shadow:
          description: Whether it only logs.
          title: Shadow
          type: boolean
        walk_test:
          anyOf:
          - enum:
            - missed
            - glimpsed
            - seen
            type: string
          - type: 'null'
          description: Its result in the running or last walk test. `glimpsed` is too brief for an alarm.
          title: Walk Test
        walk_test_seconds:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          description: For how long a link saw motion in that walk test.
          title: Walk Test Seconds
        area:
          anyOf:
          - type: string
          - type: 'null'
          default: null
          description: Its area. Null for tags and the walker, and in a house with no areas.
          title: Area
        verified:
          default: true
          description: Whether a sensor's state is known for certain.
          title: Verified
          type: boolean
        unverified_reason:
          default: ''
          description: Why not.
          maxLength: 2000
          title: Unverified Reason
          type: string
        bypassed:
          default: false
          description: Whether it is left out of this arming.
          title: Bypassed
          type: boolean
        trust:
          default: trusted
          description: '`suspect` after it kept alarming alone, and `distrusted` after a user reported a false alarm.'
          enum:
          - trusted
          - suspect
          - distrusted
          title: Trust
          type: string
        trust_reason:
          default: ''
          description: Why it has lost trust, and what follows from that.
          maxLength: 2000
          title: Trust Reason
          type: string
      required:
      - source
      - kind
      - zone
      - state
      - watched
      - shadow
      - walk_test
      title: SourceStatus
      type: object
    Sources:
      description: Every source.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        sources:
          description: In the order of the configuration.
          items:
            $ref: '#/components/schemas/SourceStatus'
          title: Sources
          type: array
      required:
      - sources
      title: Sources
      type: object
    Spot:
      description: A point drawn on the floor plan.
      properties:
        x:
          description: Metres from the left.
          maximum: 10000
          minimum: -10000
          title: X
          type: number
        y:
          description: Metres from the top.
          maximum: 10000
          minimum: -10000
          title: Y
          type: number
      required:
      - x
      - y
      title: Spot
      type: object
    Status:
      description: The health of one running instance of a service.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        service:
          anyOf:
          - $ref: '#/components/schemas/Service'
          - $ref: '#/components/schemas/ExternalClient'
          description: One of the seven, or `console`.
          title: Service
        instance:
          description: '`main`, the names given to `--only`, or a replica''s `run`.'
          maxLength: 64
          title: Instance
          type: string
        state:
          description: '`online` is repeated every 3 s. `offline` is sent on stopping, or as the last will.'
          enum:
          - online
          - offline
          title: State
          type: string
        run:
          description: New at every start.
          maxLength: 128
          minLength: 1
          title: Run
          type: string
        reason:
          default: ''
          description: Why it is offline.
          maxLength: 2000
          title: Reason
          type: string
        claims:
          default: []
          description: The links or tags that this instance serves.
          items:
            type: string
          title: Claims
          type: array
        problems:
          default: []
          description: What is wrong now, as sentences. Empty when all is well.
          items:
            maxLength: 2000
            type: string
          title: Problems
          type: array
        problem_details:
          default: []
          description: The same problems as data.
          items:
            $ref: '#/components/schemas/Problem'
          title: Problem Details
          type: array
        totals:
          additionalProperties:
            minimum: 0
            type: integer
          default: {}
          description: Counts since the start, such as `received`, `published`, `rejected` and `dropped`.
          title: Totals
          type: object
        rates:
          additionalProperties:
            minimum: 0
            type: number
          default: {}
          description: The same counts per second, since the last heartbeat.
          title: Rates
          type: object
        lag:
          default: 0
          description: The longest that a message waited in the inbox since the last heartbeat, in seconds.
          minimum: 0
          title: Lag
          type: number
      required:
      - service
      - instance
      - state
      - run
      title: Status
      type: object
    Step:
      description: One change of place during an incident.
      properties:
        time:
          description: Unix seconds.
          title: Time
          type: number
        source:
          description: The source that reported.
          title: Source
          type: string
        zone:
          description: Its zone.
          title: Zone
          type: string
        homecoming:
          default: false
          description: Whether it belongs to the entry that ended in disarming.
          title: Homecoming
          type: boolean
      required:
      - time
      - source
      - zone
      title: Step
      type: object
    SupervisionEvent:
      description: A change between the two people under supervision.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        id:
          description: The same if the event arrives twice.
          maxLength: 128
          minLength: 1
          title: Id
          type: string
        event_type:
          description: '`apart` or `lost` from view for longer than the set time, or `together` again.'
          enum:
          - apart
          - together
          - lost
          title: Event Type
          type: string
        detail:
          description: Where the two are.
          maxLength: 2000
          title: Detail
          type: string
        time:
          description: Unix seconds.
          title: Time
          type: number
      required:
      - event_type
      - detail
      - time
      title: SupervisionEvent
      type: object
    TagMold:
      description: What has been learnt of a tag, for drawing. Without a model the lists are empty.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        tag:
          description: The tag's name.
          maxLength: 64
          title: Tag
          type: string
        receivers:
          default: []
          description: The order of each cell's sides.
          items:
            type: string
          title: Receivers
          type: array
        floor:
          description: The dBm that stands for a receiver that does not hear the tag.
          title: Floor
          type: number
        cells:
          default: []
          description: The mold's commonest cells, up to 200.
          items:
            $ref: '#/components/schemas/Cell'
          title: Cells
          type: array
        states:
          default: []
          description: The rows and columns of `table`.
          items:
            type: string
          title: States
          type: array
        table:
          default: []
          description: The chance of going from each state to each other.
          items:
            items:
              maximum: 1
              minimum: 0
              type: number
            type: array
          title: Table
          type: array
      required:
      - tag
      - floor
      title: TagMold
      type: object
    TagReceivers:
      description: The receivers that listen for a tag.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        working:
          description: How many are working.
          minimum: 0
          title: Working
          type: integer
        offline:
          description: Those that have stopped.
          items:
            maxLength: 64
            type: string
          title: Offline
          type: array
      required:
      - working
      - offline
      title: TagReceivers
      type: object
    TagState:
      description: All that is known of a tag. What is not known is null.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        tag:
          description: The tag's name.
          maxLength: 64
          title: Tag
          type: string
        time:
          description: Unix seconds.
          title: Time
          type: number
        anomaly:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          description: How unusual the last minute was. The threshold is 1.
          title: Anomaly
        intruder:
          anyOf:
          - type: boolean
          - type: 'null'
          default: null
          description: Whether an unusual carrier seems to have the tag.
          title: Intruder
        reason:
          default: ''
          description: The verdict in plain words, or why there is none.
          maxLength: 2000
          title: Reason
          type: string
        still:
          default: false
          description: Whether it lies still in an unusual place, so that there is no carrier to judge.
          title: Still
          type: boolean
        present:
          anyOf:
          - type: boolean
          - type: 'null'
          default: null
          description: Whether the tag is at home.
          title: Present
        room:
          anyOf:
          - maxLength: 64
            type: string
          - type: 'null'
          default: null
          description: The room of the receiver that steadily hears it best.
          title: Room
        owner:
          anyOf:
          - maxLength: 2000
            type: string
          - type: 'null'
          default: null
          description: Who should be carrying it.
          title: Owner
        learning:
          description: '`paused` while the panel is away or in an incident; `stopped` with no model and no enrolment.'
          enum:
          - learning
          - paused
          - learnt
          - stopped
          title: Learning
          type: string
        progress:
          default: 0
          description: How much of the enrolment has passed.
          maximum: 1
          minimum: 0
          title: Progress
          type: number
      required:
      - tag
      - time
      - learning
      title: TagState
      type: object
    TagTuple:
      description: One tag's signal strength at every receiver, in one second.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        tag:
          description: The tag's name.
          maxLength: 64
          title: Tag
          type: string
        time:
          description: Unix seconds at the end of that second.
          maximum: 100000000000
          minimum: 0
          title: Time
          type: integer
        levels:
          additionalProperties:
            anyOf:
            - maximum: -1
              minimum: -130
              type: number
            - type: 'null'
          description: The dBm at each working receiver. Null where it does not hear the tag.
          maxProperties: 250
          propertyNames:
            maxLength: 64
          title: Levels
          type: object
        offline:
          default: []
          description: Receivers that have stopped working.
          items:
            maxLength: 64
            type: string
          maxItems: 250
          title: Offline
          type: array
        present:
          anyOf:
          - type: boolean
          - type: 'null'
          description: Whether the tag is at home. Null when no scanner could tell.
          title: Present
        room:
          anyOf:
          - maxLength: 64
            type: string
          - type: 'null'
          default: null
          description: The room of the receiver that steadily hears it best.
          title: Room
      required:
      - tag
      - time
      - levels
      - present
      title: TagTuple
      type: object
    TeachSituation:
      description: 'Save two tracks as an example of a situation: drawn ones, or else the last ten live points.'
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        id:
          description: Chosen by the caller, and repeated in every response.
          maxLength: 128
          minLength: 1
          title: Id
          type: string
        situation:
          description: Its name. It may be new.
          maxLength: 64
          minLength: 1
          pattern: ^[^\x00-\x1f]*$
          title: Situation
          type: string
        points:
          default: []
          description: The carer's drawn track.
          items:
            $ref: '#/components/schemas/Spot'
          maxItems: 200
          title: Points
          type: array
        child:
          default: []
          description: The child's drawn track.
          items:
            $ref: '#/components/schemas/Spot'
          maxItems: 200
          title: Child
          type: array
        forget:
          default: false
          description: Delete the situation and its examples.
          title: Forget
          type: boolean
      required:
      - situation
      title: TeachSituation
      type: object
    TeachWalk:
      description: Save a drawn walk as an example of a person.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        id:
          description: Chosen by the caller, and repeated in every response.
          maxLength: 128
          minLength: 1
          title: Id
          type: string
        person:
          description: Whose walk it is. It may be someone new.
          maxLength: 64
          minLength: 1
          pattern: ^[^\x00-\x1f]*$
          title: Person
          type: string
        points:
          description: The walk.
          items:
            $ref: '#/components/schemas/Spot'
          maxItems: 200
          minItems: 2
          title: Points
          type: array
      required:
      - person
      - points
      title: TeachWalk
      type: object
    TracePoint:
      description: One point of a walk, with the guess that was made there.
      properties:
        sensor:
          anyOf:
          - maxLength: 2000
            type: string
          - type: 'null'
          default: null
          description: The sensor, or `link:<name>`. For a drawn point, the nearest one in its room.
          title: Sensor
        x:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          description: Metres from the left of the floor plan, if it is placed.
          title: X
        y:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          description: Metres from the top of the floor plan, if it is placed.
          title: Y
        strength:
          description: What is left of this point in the fading trace.
          maximum: 1
          minimum: 0
          title: Strength
          type: number
        guess:
          anyOf:
          - maxLength: 2000
            type: string
          - type: 'null'
          default: null
          description: The person or situation. Null when unsure.
          title: Guess
        confidence:
          anyOf:
          - maximum: 1
            minimum: 0
            type: number
          - type: 'null'
          default: null
          description: The chance of the likeliest person or situation.
          title: Confidence
        stranger:
          anyOf:
          - type: boolean
          - type: 'null'
          default: null
          description: Whether the visit was unlike the household by then.
          title: Stranger
        reason:
          default: ''
          description: For a drawn point, why there is no guess.
          maxLength: 2000
          title: Reason
          type: string
      required:
      - strength
      title: TracePoint
      type: object
    TrialAlarm:
      description: An alarm that the trial would have raised.
      properties:
        time:
          description: Unix seconds.
          title: Time
          type: number
        cause:
          description: The first evidence, in plain words.
          maxLength: 2000
          title: Cause
          type: string
        sources:
          description: The sources concerned.
          items:
            type: string
          title: Sources
          type: array
        siren:
          description: Whether the siren would have sounded.
          title: Siren
          type: boolean
      required:
      - time
      - cause
      - sources
      - siren
      title: TrialAlarm
      type: object
    TrialReport:
      description: What Wavewarden would have done since its trial began.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        started:
          description: Unix seconds.
          title: Started
          type: number
        ends:
          description: When the planned days are over. Nothing sounds until `alarm.trial` is removed, even after
            that.
          title: Ends
          type: number
        armings:
          default: 0
          description: How often it was armed.
          title: Armings
          type: integer
        armed_seconds:
          default: 0
          description: For how long in all.
          title: Armed Seconds
          type: number
        alarm_count:
          default: 0
          description: How many alarms it would have raised.
          title: Alarm Count
          type: integer
        siren_count:
          default: 0
          description: How many of them would have sounded the siren.
          title: Siren Count
          type: integer
        alarms:
          default: []
          description: The latest of them, oldest first.
          items:
            $ref: '#/components/schemas/TrialAlarm'
          title: Alarms
          type: array
        summary:
          default: ''
          description: The same in a sentence.
          maxLength: 2000
          title: Summary
          type: string
      required:
      - started
      - ends
      title: TrialReport
      type: object
    Trouble:
      description: Something that keeps the alarm from doing its job.
      properties:
        subject:
          description: A source, `service:<name>`, `notify:<name>`, `jamming`, `broker`, `storage` or `users`.
          title: Subject
          type: string
        detail:
          description: What is wrong, in plain words. It ends with the fix, if there is one.
          maxLength: 2000
          title: Detail
          type: string
        code:
          default: other
          description: The kind of fault, such as `unavailable` or `not_running`. Rules go by this, not by the words.
          title: Code
          type: string
        fix:
          default: ''
          description: What to do about it, where that is known.
          maxLength: 2000
          title: Fix
          type: string
      required:
      - subject
      - detail
      title: Trouble
      type: object
    Tuning:
      description: How a link is calibrated.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        link:
          description: The link's name.
          maxLength: 64
          title: Link
          type: string
        sensitivity:
          description: The sensitivity in force.
          maximum: 3
          minimum: -3
          title: Sensitivity
          type: integer
        model:
          description: Untouched, with the room's quiet level learnt, or with an SVM of its own.
          enum:
          - built-in
          - calibrated
          - trained
          title: Model
          type: string
        calibrating:
          description: Whether a calibration is running.
          title: Calibrating
          type: boolean
        progress:
          description: Of the running calibration, in percent.
          maximum: 100
          minimum: 0
          title: Progress
          type: integer
        detail:
          description: What to do now, or how the last request ended.
          maxLength: 2000
          title: Detail
          type: string
      required:
      - link
      - sensitivity
      - model
      - calibrating
      - progress
      - detail
      title: Tuning
      type: object
    WalkTrace:
      description: The present walk, oldest point first. It is empty between walks.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        points:
          default: []
          description: Its last 30 points.
          items:
            $ref: '#/components/schemas/TracePoint'
          title: Points
          type: array
      title: WalkTrace
      type: object
    WalkerLearning:
      description: What trajectory-identifier has learnt, and is learning.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        learning:
          description: '`labelling` walks as one person''s, `collecting` them as the household''s, `training` or
            `paused`.'
          enum:
          - collecting
          - labelling
          - training
          - paused
          title: Learning
          type: string
        reason:
          default: ''
          description: Why, in plain words.
          maxLength: 2000
          title: Reason
          type: string
        learn_as:
          anyOf:
          - maxLength: 2000
            type: string
          - type: 'null'
          default: null
          description: The person chosen with `request/learn_as`.
          title: Learn As
        guest_mode:
          default: false
          description: Whether guests are expected.
          title: Guest Mode
          type: boolean
        people:
          default: []
          description: Everyone the model can name.
          items:
            maxLength: 2000
            type: string
          title: People
          type: array
        taught:
          default: []
          description: Everyone with a stored walk, also before the model can name them.
          items:
            maxLength: 2000
            type: string
          title: Taught
          type: array
        situations:
          default: []
          description: The situations that have been taught.
          items:
            maxLength: 2000
            type: string
          title: Situations
          type: array
        days:
          default: 0
          description: How many days the model was learnt from.
          title: Days
          type: integer
      required:
      - learning
      title: WalkerLearning
      type: object
    WalkerState:
      description: Who is walking now. What is not known is null.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        time:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          description: Unix seconds of the newest event.
          title: Time
        sensor:
          anyOf:
          - maxLength: 2000
            type: string
          - type: 'null'
          default: null
          description: The sensor of the newest event. A link is `link:<name>`.
          title: Sensor
        zone:
          anyOf:
          - maxLength: 2000
            type: string
          - type: 'null'
          default: null
          description: That sensor's zone.
          title: Zone
        walking:
          anyOf:
          - type: boolean
          - type: 'null'
          default: null
          description: Whether a walk is under way. It ends after two quiet minutes.
          title: Walking
        person:
          anyOf:
          - maxLength: 2000
            type: string
          - type: 'null'
          default: null
          description: The resident who is walking. Null when unsure, for a stranger, and between walks.
          title: Person
        confidence:
          anyOf:
          - maximum: 1
            minimum: 0
            type: number
          - type: 'null'
          default: null
          description: The chance that the likeliest resident is the walker.
          title: Confidence
        anomaly:
          anyOf:
          - type: number
          - type: 'null'
          default: null
          description: The evidence of a stranger in this visit. The threshold is 1.
          title: Anomaly
        stranger:
          anyOf:
          - type: boolean
          - type: 'null'
          default: null
          description: Whether the visit is unlike the household.
          title: Stranger
        reason:
          default: ''
          description: The stranger verdict in plain words, or why there is none.
          maxLength: 2000
          title: Reason
          type: string
      title: WalkerState
      type: object
    WifiSensorStatus:
      description: What a Wi-Fi sensor last said of itself, in a signed and fresh datagram.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        key_id:
          description: Names the sensor's key without giving it away.
          maxLength: 128
          minLength: 1
          title: Key Id
          type: string
        heard:
          description: When, in Unix seconds.
          title: Heard
          type: number
        address:
          description: The IP address that it came from. A port mapping may put its own in that place.
          maxLength: 128
          minLength: 1
          title: Address
          type: string
        chip:
          anyOf:
          - $ref: '#/components/schemas/Chip'
          - type: 'null'
          description: Null for a chip that this release does not know.
        firmware:
          description: The revision of the ESPHome component.
          minimum: 0
          title: Firmware
          type: integer
        signal:
          description: How well it hears the access point, in dBm.
          title: Signal
          type: integer
        uptime:
          description: Seconds since it started.
          minimum: 0
          title: Uptime
          type: integer
        started_by:
          description: The cause of that start. `brownout` means that its supply voltage dropped.
          enum:
          - power_on
          - software
          - crash
          - brownout
          - other
          title: Started By
          type: string
        restarts:
          description: How often it has restarted while this collector listened.
          minimum: 0
          title: Restarts
          type: integer
        overflows:
          description: Packets since its start that it had no time to send.
          minimum: 0
          title: Overflows
          type: integer
        radio_error:
          description: ESP-IDF's error code if it could not start measuring, and otherwise 0.
          title: Radio Error
          type: integer
      required:
      - key_id
      - heard
      - address
      - chip
      - firmware
      - signal
      - uptime
      - started_by
      - restarts
      - overflows
      - radio_error
      title: WifiSensorStatus
      type: object
    Window:
      description: The latest stretch of one link's CSI. It needs no other window to be understood.
      properties:
        version:
          const: 1
          default: 1
          description: Raised only for a change that an older reader would misread.
          title: Version
          type: integer
        link:
          description: The link's name.
          maxLength: 64
          title: Link
          type: string
        stream:
          description: New whenever the collector, transmitter, channel or tone layout changes.
          maxLength: 128
          minLength: 1
          title: Stream
          type: string
        sequence:
          description: Rises within a stream.
          minimum: 0
          title: Sequence
          type: integer
        time:
          description: When its last packet arrived, in Unix seconds.
          title: Time
          type: number
        elapsed:
          default: 0
          description: Seconds from the stream's first packet to the last here. Unlike `time`, bursts do not bend
            it.
          minimum: 0
          title: Elapsed
          type: number
        transmitter:
          anyOf:
          - maxLength: 128
            minLength: 1
            type: string
          - type: 'null'
          default: null
          description: The MAC address that sent the packets, where the format names it.
          title: Transmitter
        channel:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          description: The Wi-Fi channel, where the format names it.
          title: Channel
        antennas:
          default: 1
          description: Receiving antennas.
          maximum: 16
          minimum: 1
          title: Antennas
          type: integer
        tones:
          description: Live tones per antenna, in order of frequency.
          maximum: 1024
          minimum: 1
          title: Tones
          type: integer
        offsets:
          description: 'Little-endian float32, one per packet, ascending: its time less `time`, so the last is 0.'
          format: base64url
          title: Offsets
          type: string
        amplitudes:
          description: Little-endian float32, packets x antennas x tones, not normalised.
          format: base64url
          title: Amplitudes
          type: string
        unfit:
          default: ''
          description: Why these packets must get no verdict, such as two senders under one address. Usually empty.
          maxLength: 2000
          title: Unfit
          type: string
      required:
      - link
      - stream
      - sequence
      - time
      - tones
      - offsets
      - amplitudes
      title: Window
      type: object
