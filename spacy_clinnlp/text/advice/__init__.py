"""Recommendations: which exam is advised, when, and for which finding.

`requests` finds what a sentence asks for: `exams` names each exam, `statement` says whether it is advised,
and `timing` when. `guidelines` tells advice from a general rule, and `subjects` ties it to a finding.
`reader` runs these steps.
"""
