"""The model `together`, which lists what visitors take with a page."""
