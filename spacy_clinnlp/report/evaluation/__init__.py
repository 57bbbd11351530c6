"""`clinnlp evaluate`, `compare` and `explain`, and the model card."""
