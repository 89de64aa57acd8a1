"""The model `links`: how likely it is that an author would link two pages."""
