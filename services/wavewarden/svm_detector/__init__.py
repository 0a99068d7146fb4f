"""svm-detector: from features to a verdict on motion, and the calibration of each link."""
