"""A bedside score: a few measurements, round cut-offs and whole points."""
