"""Running as an app of Home Assistant OS."""
