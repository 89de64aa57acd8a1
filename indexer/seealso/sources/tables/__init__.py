"""Tables and JSON: rows of named cells."""
