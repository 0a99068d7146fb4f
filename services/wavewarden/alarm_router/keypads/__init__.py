"""Things on the wall or in a pocket that arm and disarm: keypads, buttons and NFC tags."""
