"""scikit-learn classes that join an optimiser to an objective."""
