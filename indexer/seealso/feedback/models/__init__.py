"""The models of ratings, as functions of arrays. They know nothing of the store."""
