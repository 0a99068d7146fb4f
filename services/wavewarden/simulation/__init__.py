"""A simulated house, for the demo and the tests. No figure of accuracy rests on it."""
