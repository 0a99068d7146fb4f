"""Users, their codes, and the commands that they send."""
