"""The alarm's decisions. This code does no I/O and reads no clock."""
