"""Streets, towns, whole addresses and institutions."""
