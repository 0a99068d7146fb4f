"""Reading and checking `wavewarden.yaml`."""
