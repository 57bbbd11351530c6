"""The factories and functions that spaCy finds through entry points.

spaCy imports these modules for every pipeline in the environment, ours or not. So they hold only
signatures and defaults, and import the code that does the work when it is called.
"""
