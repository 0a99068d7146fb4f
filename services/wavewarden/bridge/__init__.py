"""The bridge between Home Assistant's WebSocket API and MQTT."""
