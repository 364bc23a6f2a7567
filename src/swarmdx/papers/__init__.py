"""The five studies: protocols and published numbers."""
