# Copy what you need to compose.override.yaml, which Docker Compose reads by itself.
services:
  csi-collector:
    command: [run, csi-collector, --only, "hall,study"]
    # For `source: "udp://0.0.0.0:5005"`. Such a link must have a `key`, or name its `sender`.
    ports: ["5005:5005/udp"]
    # For `source: "serial:/host/dev/serial/by-id/..."`. With `devices:` instead, the container
    # would not start while the board is unplugged, nor find it again afterwards.
    volumes: ["/dev:/host/dev:ro"]
    device_cgroup_rules: ["c 166:* rw", "c 188:* rw"]  # ttyACM and ttyUSB
    group_add: ["20"]  # the host's dialout group: getent group dialout

  # A second collector. Links that share a UDP port belong to one collector.
  csi-collector-garage:
    extends: {file: compose.yaml, service: csi-collector}
    command: [run, csi-collector, --only, garage]
    ports: ["5006:5006/udp"]

  feature-service:
    scale: 3

  rssi-collector:
    # For `scanners: {adapters: ...}`, which talks to the host's BlueZ.
    volumes: ["/run/dbus:/run/dbus:ro"]
