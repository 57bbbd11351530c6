"""The text that redaction's tagger learns from, and how it learns.

`marked` reads passages with their identifiers marked, `public` reads others' data sets, `variation` makes
many texts of each passage with what `invention` invents, and `learning` trains on those.
"""
