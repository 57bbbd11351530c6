"""From mentions to a report's labels and its verdict."""
