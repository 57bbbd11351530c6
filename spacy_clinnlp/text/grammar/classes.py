"""The classes of a word. It may be in several, so each is one bit of a number."""

from itertools import count

_bits = (1 << position for position in count())


def new_class() -> int:
    """A class that no other module has."""
    return next(_bits)


# The parts that a word plays in a sentence. rules/data/cues/structure.toml lists and explains each.
SEPARATOR = new_class()
ALTERNATIVE = new_class()
SINGULAR = new_class()
PLURAL = new_class()
PREDICATE = new_class()
SIGHTING = new_class()
PREPOSITION = new_class()
LOCATOR = new_class()
DEFINITE = new_class()
SUBJECT = new_class()
OPENER = new_class()
AFFIRMER = new_class()
QUALIFIER = new_class()
FILLER = new_class()
NEUTRAL = new_class()
ADVERB = new_class()

VERB = SINGULAR | PLURAL
LIST_MARK = SEPARATOR | ALTERNATIVE

# From the word's shape. MARK is any punctuation but the full stop, and UNKNOWN a word that no rule lists.
NUMBER = new_class()
MARK = new_class()
UNKNOWN = new_class()

# A word of a number that has a unit, once `Parse.measurements` has read its sentence.
MEASURED = new_class()

# From the cue rules. Every word of such a rule's phrase is a TRIGGER.
TRIGGER = new_class()
CUE = new_class()
STOP = new_class()
EXCEPTION = new_class()

# From the finding rules. A STATE, such as "prominent", is a finding only beside certain parts of the body.
FINDING = new_class()
STATE = new_class()
PART = new_class()
SIDE = new_class()
SEVERITY = new_class()
CHANGE = new_class()
ACUITY = new_class()
LEVEL = new_class()
LINK = new_class()
HARMLESS = new_class()

# From the rules of advice. A MODALITY names a kind of exam.
ADVICE = new_class()
MODALITY = new_class()
# Advice takes a word that ADVISES, or else something ADVISABLE and a word that URGES it.
ADVISES = new_class()
ADVISABLE = new_class()
URGES = new_class()

# From the scope that a word stands in.
DENIED = new_class()
HEDGED = new_class()
SUPPOSED = new_class()
PAST = new_class()

# The first word of a phrase, for each kind of rule.
BEGINS = {kind: new_class() for kind in ("cues", "findings", "verdict", "advice", "values")}
