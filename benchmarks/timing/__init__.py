"""What the speed topics share: the clocks, the texts, and the things that are timed."""
