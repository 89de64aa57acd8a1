"""The items that ratings and events name, their pages, and what those say of them."""
