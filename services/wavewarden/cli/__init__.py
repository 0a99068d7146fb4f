"""The `wavewarden` command."""
