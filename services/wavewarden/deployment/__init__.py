"""Broker accounts and access lists, derived from the topic table and the configuration."""
