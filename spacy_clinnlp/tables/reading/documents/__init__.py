"""Documents as text: one module for each format, and `kinds` to choose among them."""
