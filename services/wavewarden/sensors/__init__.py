"""Other products' sensors: reading their reports, and telling how far those can be relied on."""
