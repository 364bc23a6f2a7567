"""The update rules, one a file. In their equations u = t/T is the share of the run gone by."""
