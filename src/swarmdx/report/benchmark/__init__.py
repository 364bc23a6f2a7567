"""The report of `benchmark`."""
