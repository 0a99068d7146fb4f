"""Reading users' CSV files."""
