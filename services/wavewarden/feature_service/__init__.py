"""feature-service: windows of CSI in, features out, and no state in between."""
