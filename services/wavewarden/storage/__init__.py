"""Files and databases that survive a crash and an upgrade."""
