"""The pages of `fit` and `evaluate`: one file for each part of a prediction-model paper."""
