"""HTML pages and built sites."""
