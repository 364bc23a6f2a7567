"""A file to a typed table, and the audit of it."""
