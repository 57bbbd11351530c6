"""The components that train or run a transformer."""
