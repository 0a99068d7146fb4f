"""The live console: one more MQTT client, which shows a browser what the services say."""
