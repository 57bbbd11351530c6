"""From rows of results to files that appear whole or not at all."""
