"""Views, clicks and purchases: taking them in, and the lists that come of them."""
