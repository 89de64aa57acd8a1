"""Questions to one snapshot of the store."""
