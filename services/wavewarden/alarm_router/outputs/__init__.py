"""Sirens, notifications and the retained messages that screens show."""
