"""The policy that the motion, tag and walk detectors share."""
