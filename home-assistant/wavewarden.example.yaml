# The house that dashboard.yaml is made for. Make one for yours with `wavewarden dashboard`.
links:
  living_room: {source: "udp://127.0.0.1:5005", node: 1}
  hall: {source: "udp://127.0.0.1:5005", node: 2}
sensors:
  front_door: {topic: zigbee2mqtt/front_door, kind: door, zone: hall}
  back_door: {entity: binary_sensor.back_door, kind: door}
tags:
  ann_keys: {id: "c0:ff:ee:11:22:33", owner: ann}
walks:
  residents:
    ann: {entity: person.ann}
alarm:
