"""The SQL of ratings, their items, and events."""
