"""The text classifier. scikit-learn fits it; prediction is array work on the saved numbers."""
