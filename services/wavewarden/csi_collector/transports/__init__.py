"""One module per kind of source. Each has a `read` that gives its packets to a `PacketRouter`."""
