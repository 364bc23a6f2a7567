"""The default method. `committee` puts it together."""
