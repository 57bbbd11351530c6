"""Whether a report has earned the word "normal".

No lexicon lists every disease, but normal reports use few words. So each sentence that states something of
this study (`standing`) has its denials, its measurements and then its clauses judged, and passes only if
all that it affirms is accounted for. `stage` runs these steps.
"""
