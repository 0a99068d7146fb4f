"""The configuration, one module per section. `root.Config` is the whole file."""
