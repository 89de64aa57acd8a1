"""Sparse rows, postings and the top-k kernels. Nothing here knows of pages."""
