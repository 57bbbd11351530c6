"""The factory of the component that finds and replaces identifiers."""
