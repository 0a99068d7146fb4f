"""`wavewarden replay`: what the alarm would have done, by the core that decides live."""
