"""The services' cores chained over files: learn, detect and evaluate."""
