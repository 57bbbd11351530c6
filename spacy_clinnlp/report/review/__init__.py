"""`clinnlp show`: each report with its marks, its verdict and the evidence."""
