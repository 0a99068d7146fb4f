"""Topics of alarm."""
