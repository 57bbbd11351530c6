"""The factories of the rule components that read a report."""
