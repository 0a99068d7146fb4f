"""Settings and first run in the browser."""
