"""Answers from ratings: fits, predictions, personal lists and similar items."""
