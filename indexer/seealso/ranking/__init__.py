"""The models, the learned blend, filters and reasons."""
