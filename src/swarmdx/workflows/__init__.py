"""Each command's steps, joined, and the writing of its outputs."""
