"""Methods, calibration, threshold, explanations and the model file."""
