"""Turns accepted suggestions into edits, for a wiki's editors or for Markdown files."""
