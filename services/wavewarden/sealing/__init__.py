"""Sealing requests that hold a code, so that no other client of the broker can read or repeat them."""
