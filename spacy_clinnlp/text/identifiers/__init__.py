"""Redaction, in three steps. `finder.Finder` takes the first two, and `replacing` the third.

1. Detect. `patterns`, `contacts` and `grids` find what a format or a label settles, the `tagger` judges every
   other word by its context, and `terms` finds what the user gives.
2. Merge. `doubt` chooses among the tagger's guesses. `merging` completes what was found in part, and finds a
   name where it comes again.
3. Replace. Each identifier gets a mask, a tag, an invented value or a shifted date.

They work on a `sheet`: the words of the `plain` text, with the `marks` that `lexicon` and the rules give
them.
"""
