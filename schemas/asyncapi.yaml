asyncapi: 3.0.0
info:
  title: Wavewarden
  version: 0.1.0
  description: Generated from the topic table. The prefix `wavewarden` is configurable.
servers:
  broker:
    host: 127.0.0.1:1883
    protocol: mqtt
    protocolVersion: '5'
channels:
  alarm_state:
    address: wavewarden/alarm/state
    summary: The state of the panel, as one bare word.
    parameters: {}
    messages:
      AlarmState:
        contentType: text/plain
        payload:
          $ref: '#/components/schemas/AlarmState'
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
    summary: The state of a Home Assistant entity, from the forwarding blueprint.
    parameters:
      entity: {}
    messages:
      ForwardedState:
        contentType: application/json
        payload:
          $ref: '#/components/schemas/ForwardedState'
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
operations:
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
    - svm-detector
    - mold-detector
    - trajectory-identifier
    - user
    - console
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
    x-subscribers:
    - alarm-router
    - trajectory-identifier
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
    x-subscribers:
    - csi-collector
    - rssi-collector
    - feature-service
    - svm-detector
    - mold-detector
    - trajectory-identifier
    - alarm-router
    - user
    - console
components:
  schemas:
    AlarmState:
      description: Home Assistant's words for the state of an alarm panel.
      enum:
      - disarmed
      - arming
      - armed_away
      - armed_home
      - armed_night
      - armed_vacation
      - pending
      - triggered
      title: AlarmState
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
          title: Score
        zone:
          anyOf:
          - maxLength: 64
            type: string
          - type: 'null'
          default: null
          title: Zone
        origins:
          default: []
          description: 'What the verdict was computed from: `link:hall`, `sensor:front_door`, `tag:ann_keys`.'
          items:
            type: string
          maxItems: 1000
          title: Origins
          type: array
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
    ForwardedState:
      description: The state of a Home Assistant entity, as the forwarding blueprint sends it.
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
      required:
      - state
      title: ForwardedState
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
          maxLength: 64
          title: Link
          type: string
        rate:
          description: Good packets per second.
          minimum: 0
          title: Rate
          type: number
        packets:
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
          title: Transmitter
        channel:
          anyOf:
          - type: integer
          - type: 'null'
          default: null
          title: Channel
        problem:
          anyOf:
          - maxLength: 2000
            type: string
          - type: 'null'
          default: null
          description: What is wrong and how to mend it. Null when all is well.
          title: Problem
      required:
      - link
      - rate
      - packets
      title: LinkHealth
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
          maxLength: 128
          minLength: 1
          title: Id
          type: string
        event_type:
          maxLength: 64
          title: Event Type
          type: string
        subject:
          description: The link, tag or person concerned.
          maxLength: 2000
          title: Subject
          type: string
        detail:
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
    Outsider:
      description: The broker's other clients.
      enum:
      - user
      - console
      - sensor
      title: Outsider
      type: string
    Service:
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
          - $ref: '#/components/schemas/Outsider'
          title: Service
        instance:
          maxLength: 64
          title: Instance
          type: string
        state:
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
          description: What is wrong now. Empty when all is well.
          items:
            maxLength: 2000
            type: string
          title: Problems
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
        antennas:
          default: 1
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
