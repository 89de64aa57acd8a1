"""From a snapshot of the store to a generation."""
