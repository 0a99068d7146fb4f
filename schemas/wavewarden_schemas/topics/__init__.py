"""The topic table, one module per subject. `table.TOPICS` lists every row."""
