"""What people rate and do, and the models that learn from it."""
