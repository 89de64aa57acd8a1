"""SQLite, PostgreSQL and MySQL as sources. A query gives the rows, and nothing is written."""
