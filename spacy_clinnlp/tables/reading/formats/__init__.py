"""One reader a format. Each has `read(source, options)`, which yields the source's table."""
