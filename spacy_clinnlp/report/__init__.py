"""What people read: the review page, the corpus page, and the evaluation of trained models."""
