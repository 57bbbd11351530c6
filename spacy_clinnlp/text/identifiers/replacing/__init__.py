"""What can stand in for an identifier: an invented value, or a shifted date."""
