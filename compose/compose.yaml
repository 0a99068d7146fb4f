# One container per service. A service that config/wavewarden.yaml does not need idles.
# Put changes in compose.override.yaml; compose.example.yaml has devices, ports and splitting.
name: wavewarden

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local}  # it rotates, unlike the default

x-wavewarden: &wavewarden
  <<: *confined
  image: wavewarden
  pull_policy: never  # it is built here; an image of this name elsewhere is a stranger's
  init: true
  tmpfs: ["/tmp:size=64m,mode=1777"]
  volumes:
    - &config {type: bind, source: ./config, target: /config, read_only: true, bind: {create_host_path: false}}
    - &zone /etc/localtime:/etc/localtime:ro

# The health check is the image's own.
x-service: &service
  <<: *wavewarden
  restart: unless-stopped

services:
  csi-collector:
    <<: *service
    command: [run, csi-collector]
    env_file: [{path: accounts/csi-collector.env, required: false}]

  feature-service:  # keeps no state, so --scale runs any number
    <<: *service
    command: [run, feature-service]
    env_file: [{path: accounts/feature-service.env, required: false}]

  svm-detector:
    <<: *service
    command: [run, svm-detector]
    env_file: [{path: accounts/svm-detector.env, required: false}]
    volumes: [*config, *zone, "svm-detector:/data"]

  rssi-collector:
    <<: *service
    command: [run, rssi-collector]
    env_file: [{path: accounts/rssi-collector.env, required: false}]

  mold-detector:
    <<: *service
    command: [run, mold-detector]
    env_file: [{path: accounts/mold-detector.env, required: false}]
    volumes: [*config, *zone, "mold-detector:/data"]

  trajectory-identifier:
    <<: *service
    command: [run, trajectory-identifier]
    env_file: [{path: accounts/trajectory-identifier.env, required: false}]
    volumes: [*config, *zone, "trajectory-identifier:/data"]

  alarm-router:  # exactly one
    <<: *service
    build: {context: .., target: service}
    command: [run, alarm-router]
    env_file: [{path: accounts/alarm-router.env, required: false}]
    environment: [WAVEWARDEN_HOME_ASSISTANT__TOKEN]  # it tells the bridge's button presses by it
    volumes: [*config, *zone, "alarm-router:/data"]

  bridge:  # idles until home_assistant.url is set
    <<: *service
    command: [run, bridge]
    env_file: [{path: accounts/bridge.env, required: false}]
    environment: [WAVEWARDEN_HOME_ASSISTANT__TOKEN]  # from .env
    volumes: [*config, *zone, "alarm-router:/data:ro"]  # for the key that it seals codes with

  console:
    <<: *service
    profiles: [console]
    command: [console, --host, 0.0.0.0]
    env_file: [{path: accounts/console.env, required: false}]
    # From .env. Without a password the console does not start.
    environment: [WAVEWARDEN_CONSOLE__PASSWORD, WAVEWARDEN_HOME_ASSISTANT__TOKEN, WAVEWARDEN_DATA_DIR=/all-data]
    volumes: &everything  # it saves the settings, adds the first user and makes backups
      - {type: bind, source: ./config, target: /config, bind: {create_host_path: false}}
      - *zone
      - all-data:/all-data
      - alarm-router:/volumes/alarm
      - svm-detector:/volumes/motion
      - mold-detector:/volumes/tags
      - trajectory-identifier:/volumes/walks
    ports: ["8480:8480"]

  mosquitto:
    <<: *confined
    profiles: [broker]
    image: eclipse-mosquitto:2.0
    user: "1883:1883"
    restart: unless-stopped
    # Mosquitto wants to own these files, and on the host they are yours.
    entrypoint: [sh, -c]
    command: ["install -m 600 /accounts/* /run/accounts/ && exec mosquitto -c /mosquitto.conf"]
    ports: ["1883:1883"]
    tmpfs: ["/run/accounts:size=16m,mode=1777"]
    volumes:
      - ./mosquitto.conf:/mosquitto.conf:ro
      - {type: bind, source: ./accounts/broker, target: /accounts, read_only: true, bind: {create_host_path: false}}

  cli:  # docker compose run --rm cli status
    <<: *wavewarden
    profiles: [tools]
    command: [--help]
    healthcheck: {disable: true}
    env_file: [{path: accounts/cli.env, required: false}]
    environment: [WAVEWARDEN_HOME_ASSISTANT__TOKEN]
    volumes: [*config, *zone, "alarm-router:/data"]

  backups:  # docker compose run --rm backups backup /config/backup.zip
    <<: *wavewarden
    profiles: [tools]
    command: [backup, --help]
    healthcheck: {disable: true}
    network_mode: none
    environment: [WAVEWARDEN_DATA_DIR=/all-data]
    volumes: *everything

  accounts:  # docker compose run --rm --user "$(id -u):$(id -g)" accounts
    <<: *wavewarden
    profiles: [tools]
    command: [accounts, /accounts]
    healthcheck: {disable: true}
    network_mode: none
    working_dir: /accounts
    volumes:
      - *config
      - {type: bind, source: ./accounts, target: /accounts, bind: {create_host_path: false}}

volumes:
  all-data:
  svm-detector:
  mold-detector:
  trajectory-identifier:
  alarm-router:
