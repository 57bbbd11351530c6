"""The names of people, and the eponyms that look like them."""
