# The simulated flat. Release 0.1.0 wrote every other file in this folder; never write them again.
alarm:
  modes:
    away: {entry_delay: 0, exit_delay: 0, siren_time: 0}
  notify:
    phone: {url: 'json://127.0.0.1:49949/'}
links:
  hall: {format: ruview, node: 2, source: 'udp://127.0.0.1:37488', zone: hall}
  living_room: {format: ruview, node: 1, source: 'udp://127.0.0.1:37488', zone: living_room}
  study: {format: ruview, node: 3, source: 'udp://127.0.0.1:37488', zone: study}
sensors:
  bedroom_pir: {kind: motion, topic: zigbee2mqtt/bedroom_pir, zone: bedroom}
  box_room_pir: {kind: motion, topic: zigbee2mqtt/box_room_pir, zone: box_room}
  front_door: {kind: door, topic: zigbee2mqtt/front_door, zone: hall}
  hall_east_pir: {kind: motion, topic: zigbee2mqtt/hall_east_pir, zone: hall}
  hall_middle_pir: {kind: motion, topic: zigbee2mqtt/hall_middle_pir, zone: hall}
  hall_west_pir: {kind: motion, topic: zigbee2mqtt/hall_west_pir, zone: hall}
  kitchen_pir: {kind: motion, topic: zigbee2mqtt/kitchen_pir, zone: kitchen}
  living_room_pir: {kind: motion, topic: zigbee2mqtt/living_room_pir, zone: living_room}
tags:
  ann_keys: {id: c0ffee112233, model: models/tag-default.json, owner: ann}
walks:
  floor_plan:
    links:
      hall:
      - [0.4, 3.2]
      - [7.6, 4.2]
      living_room:
      - [0.3, 0.5]
      - [4.7, 2.5]
      study:
      - [5.2, 6.7]
      - [7.8, 4.7]
    rooms:
      bedroom:
      - [0, 4.4]
      - [3, 4.4]
      - [3, 7]
      - [0, 7]
      box_room:
      - [3, 4.4]
      - [5, 4.4]
      - [5, 7]
      - [3, 7]
      hall:
      - [0, 3]
      - [8, 3]
      - [8, 4.4]
      - [0, 4.4]
      kitchen:
      - [5, 0]
      - [8, 0]
      - [8, 3]
      - [5, 3]
      living_room:
      - [0, 0]
      - [5, 0]
      - [5, 3]
      - [0, 3]
      study:
      - [5, 4.4]
      - [8, 4.4]
      - [8, 7]
      - [5, 7]
    sensors:
      bedroom_pir: [1.5, 5.7]
      box_room_pir: [4.0, 5.7]
      front_door: [0, 3.7]
      hall_east_pir: [6.5, 3.7]
      hall_middle_pir: [4.0, 3.7]
      hall_west_pir: [1.5, 3.7]
      kitchen_pir: [6.5, 1.5]
      living_room_pir: [2.5, 1.5]
  residents:
    ann: {}
    ben: {}
