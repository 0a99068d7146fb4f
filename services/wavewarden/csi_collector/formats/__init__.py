"""One module per wire or file format. Each turns bytes into packets, and does no I/O of its own."""
