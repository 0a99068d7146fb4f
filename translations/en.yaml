configuration:
  mqtt_host:
    name: Another broker
    description: >-
      Leave this empty to use the Mosquitto broker app. Otherwise give the address of the broker that
      Home Assistant uses. It must speak MQTT 5.
  mqtt_port:
    name: Its port
    description: 1883 if left empty. With TLS it is usually 8883.
  mqtt_username:
    name: Its user name
  mqtt_password:
    name: Its password
  mqtt_tls:
    name: Use TLS
    description: Encrypt the connection, and check the broker's certificate.
network:
  5005/udp: Wi-Fi sensors send their readings to this port.
