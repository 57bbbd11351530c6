"""The one reading of a text that findings, assertion and the verdict share.

`lexicon` gives each word its classes. `clauses` cuts a sentence into the items of its lists, `scopes` says
which of them each cue covers, and `clauses` then groups them into statements. `reader` runs these steps.
"""
