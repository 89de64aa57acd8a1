"""The arithmetic that the models of ratings and of events share."""
