"""What `doctor` examines, one subject a module."""
