"""The text of a gold Doc as a pipeline meets it in use, for training and for judging."""

from collections.abc import Iterable, Iterator
from itertools import takewhile

from spacy.language import Language
from spacy.tokens import Doc

from spacy_clinnlp import attrs  # noqa: F401  (registers the `._.` names)


def unannotated(nlp: Language, gold: Doc) -> Doc:
    """A new Doc that has nothing but what redaction is told."""
    doc = nlp.make_doc(gold.text)
    doc._.known_identifiers = gold._.known_identifiers
    return doc


def annotate(nlp: Language, gold: Iterable[Doc], before: object) -> Iterator[Doc]:
    """The texts of the gold Docs, after the components that come before the given one."""
    earlier = [name for name, _ in takewhile(lambda named: named[1] is not before, nlp.pipeline)]
    return nlp.pipe((unannotated(nlp, doc) for doc in gold), disable=nlp.pipe_names[len(earlier) :])
