"""Rule schemas, their loader and the rule files that ship."""
