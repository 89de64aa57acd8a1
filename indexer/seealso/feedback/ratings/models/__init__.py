"""The models of ratings: `blend`, and the paper's `filled` and `item-knn`."""
