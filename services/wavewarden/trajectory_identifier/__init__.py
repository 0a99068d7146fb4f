"""Recognising who is walking, and strangers, from the order and timing of sensor events."""
