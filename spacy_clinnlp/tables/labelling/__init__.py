"""From reports to rows of results, in this process or in workers."""
