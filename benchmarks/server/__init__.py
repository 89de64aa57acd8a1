"""Measurements of a running server. Run each as `python -m benchmarks.server.NAME`."""
