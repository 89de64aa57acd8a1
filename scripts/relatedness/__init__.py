"""Trains the ranker of the default model."""
