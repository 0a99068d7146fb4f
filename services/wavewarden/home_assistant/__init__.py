"""Home Assistant: the entities that it is shown through MQTT discovery, and its WebSocket API."""
