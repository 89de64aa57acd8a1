"""A generation, kept up with the changes made since it was built."""
