"""Wavewarden: a camera-free intruder alarm for Home Assistant."""
