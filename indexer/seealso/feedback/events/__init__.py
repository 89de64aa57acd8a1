"""Events on their way into the store, and the personal lists that come of them."""
