"""Nested validation, baselines, resume, and the results as plain data."""
