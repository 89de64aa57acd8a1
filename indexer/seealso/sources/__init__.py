"""Files to pages, one module a format. `reading.read_pages` picks the reader."""
