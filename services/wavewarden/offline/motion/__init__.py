"""Learning, detecting and evaluating motion on recordings."""
