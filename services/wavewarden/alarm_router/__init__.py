"""alarm-router: the panel. It weighs evidence, supervises its sources, and tells people."""
