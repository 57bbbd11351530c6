"""Whether a report has earned the word "normal".

No lexicon lists every disease, but normal reports use few words. So each sentence that states something of
this study (`standing`) has its `denials`, its measurements (`ranges`) and then its `clauses` judged, and
passes only if all that it affirms is accounted for. The classes of the words, the clauses and the reach of
each cue are the grammar's. `stage` runs these steps.
"""
