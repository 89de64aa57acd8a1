"""Sparse and dense page vectors, and the searches over them."""
