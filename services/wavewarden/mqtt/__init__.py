"""The connection to the broker, and the queues on either side of it."""
