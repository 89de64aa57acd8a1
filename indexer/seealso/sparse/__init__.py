"""Sparse rows and their kernels. Nothing here knows of pages."""
