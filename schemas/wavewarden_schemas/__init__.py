"""Topics, messages and configuration: all that a program needs to talk to Wavewarden."""
