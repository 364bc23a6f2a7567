"""One search loop and its update rules."""
