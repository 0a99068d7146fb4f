"""`wavewarden init`: from nothing to a first configuration."""
