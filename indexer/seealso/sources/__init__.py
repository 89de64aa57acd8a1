"""Reading pages: `formats` picks a reader for a file, and `cleaning` reads each page's text."""
