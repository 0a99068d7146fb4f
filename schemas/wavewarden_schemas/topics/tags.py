"""Topics of tags."""
