"""A generation: named arrays on disk, and the changes made to them since they were built."""
