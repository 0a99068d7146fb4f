"""Following a carer and a child, and naming the situation that they are in."""
