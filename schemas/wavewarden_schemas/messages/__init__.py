"""The payloads, one module per subject."""
