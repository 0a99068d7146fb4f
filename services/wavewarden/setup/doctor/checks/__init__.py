"""One check for each part of an installation."""
