"""What Home Assistant is shown through MQTT discovery."""
