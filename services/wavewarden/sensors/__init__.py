"""Other products' door, window, motion and tamper sensors."""
