"""Findings, from the grammar's reading.

`groups` cuts each item into noun groups, and `reader` ties those to the findings that they speak of.
`halves` tells which earlier words lead up to a finding, `sequels` which later ones go on about it, and
`ellipsis` which stand for another. `surroundings` knows what the rest of the report says of the place.
`mentions` settles each finding's part, side and label, by the rules that `kinds` and `terms` hold.
"""
