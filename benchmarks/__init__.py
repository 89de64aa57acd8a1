"""Measurements of speed, memory and quality. Run them from the repository's root."""
