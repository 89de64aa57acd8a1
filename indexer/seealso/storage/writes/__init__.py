"""Everything that changes pages in the store."""
