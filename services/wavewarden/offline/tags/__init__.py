"""The tag services' cores, chained over files."""
