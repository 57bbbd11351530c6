"""`clinnlp explore`: what a corpus holds, in counts and plots."""
