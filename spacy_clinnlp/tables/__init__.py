"""Users' files in, result tables out.

`run`, `redact` and `frames` are whole jobs. Each takes reports from `reading/`, puts them through
`labelling/` with a pipeline from `models`, and hands the rows to `writing/`. `records` has shared types.
"""
