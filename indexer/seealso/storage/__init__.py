"""The SQLite store, which is an index's only truth, and the generations derived from it."""
