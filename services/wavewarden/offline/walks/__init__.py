"""The cores of trajectory-identifier, chained over files."""
