"""Topics of motion."""
