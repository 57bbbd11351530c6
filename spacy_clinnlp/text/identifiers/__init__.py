"""Finding identifiers in text, and making what replaces them. `finder.Finder` is the way in.

`lexicon` and the rules give each word its `marks`, and a `sheet` holds one text while it is searched.
`names`, `places`, `numbers` and `contacts` each find their kinds from the words around them, `grids` from the
layout of a form or a table, and `terms` from what the user gives.
"""
