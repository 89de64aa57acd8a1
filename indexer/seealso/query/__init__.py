"""From a question by name to a list: filters, a model's scores, diversity and reasons."""
