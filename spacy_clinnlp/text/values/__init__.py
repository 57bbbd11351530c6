"""Values: categories such as BI-RADS, and numbers such as the ejection fraction.

`stating` finds the values by each name, as `spelling` reads them. `standing` and `legends` say whether one is
this study's. `reader` runs these, and chooses the report's value from those that are.
"""
