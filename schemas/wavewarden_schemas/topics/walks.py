"""Topics of walks."""
