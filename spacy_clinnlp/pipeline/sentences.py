"""The `clinnlp_sentences` component."""

from collections.abc import Mapping

from spacy.tokens import Doc

from spacy_clinnlp.pipeline.base import RuleComponent
from spacy_clinnlp.pipeline.view import words_of, write_sentences
from spacy_clinnlp.rules.schemas import SentenceRule
from spacy_clinnlp.text.sentences import SentenceSplitter


class Sentences(RuleComponent[SentenceRule]):
    """Sets sentence starts, and leaves those that a parser or another component has set.

    It reads only the text. It cannot split a run of statements that has no punctuation or line ends.

    >>> import spacy
    >>> nlp = spacy.blank("en")
    >>> _ = nlp.add_pipe("clinnlp_sentences")
    >>> [sentence.text for sentence in nlp("Seen by Dr. Lee. 1.5 cm nodule vs. scar.").sents]
    ['Seen by Dr. Lee.', '1.5 cm nodule vs. scar.']
    """

    kind = "sentences"
    schema = SentenceRule

    def compile(self, rules: Mapping[str, SentenceRule]) -> None:
        self._split = SentenceSplitter(rules)

    def read(self, doc: Doc) -> None:
        if len(doc):
            write_sentences(doc, self._split(words_of(doc)))
