"""Markdown notes and their front matter."""
