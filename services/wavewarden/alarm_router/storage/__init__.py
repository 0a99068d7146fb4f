"""What the router keeps on disk."""
