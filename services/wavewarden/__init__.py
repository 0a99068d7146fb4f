"""Wavewarden: a camera-free intruder alarm for Home Assistant."""

__version__ = "0.2.0"
