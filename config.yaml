# The Home Assistant app. Supervisor builds the Dockerfile beside this file, and shows DOCS.md.
# It takes every file named config.yaml, config.yml or config.json for an app, so add no other.
name: Wavewarden
version: "0.2.0"  # users are offered an update only when this changes
slug: wavewarden
description: A camera-free intruder alarm
arch: [aarch64, amd64]
startup: services  # before Home Assistant itself, which MQTT sensors and sirens do not need
timeout: 30
watchdog: "tcp://[HOST]:8099"

services: ["mqtt:need"]
homeassistant_api: true

ingress: true
ingress_port: 8099
panel_icon: mdi:shield-home
panel_admin: false  # the whole household needs the keypad; settings still take an administrator

uart: true
ports: {5005/udp: 5005}
ports_description: {5005/udp: Wi-Fi sensors}
map: [{type: app_config, read_only: false}]
tmpfs: true

backup: hot  # a cold backup would stop the alarm
backup_pre: wavewarden app before-backup
backup_post: wavewarden app after-backup
backup_exclude: [not-restored, "*.sqlite-shm"]

options: {}
schema:
  mqtt_host: str?
  mqtt_port: port?
  mqtt_username: str?
  mqtt_password: password?
  mqtt_tls: bool?
