"""Files of ratings, items and events, on their way into the store."""
