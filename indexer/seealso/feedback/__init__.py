"""Ratings and events: the items that they name, what is learned from them, and their lists."""
