"""What visitors did, as arrays: baskets, what is taken together, trends and clicks."""
