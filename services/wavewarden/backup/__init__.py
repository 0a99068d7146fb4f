"""Backing an installation up, and restoring it here or on another machine."""
