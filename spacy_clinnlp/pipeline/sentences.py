"""The `clinnlp_sentences` component."""

from collections.abc import Mapping, Sequence

from spacy.tokens import Doc

from spacy_clinnlp.analysis import Analysis
from spacy_clinnlp.pipeline.base import RuleComponent
from spacy_clinnlp.rules.schemas import SentenceRule
from spacy_clinnlp.storing.sentences import write_sentences
from spacy_clinnlp.storing.store import analysis_of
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

    def take(self, doc: Doc) -> Analysis:
        return analysis_of(doc)

    def read(self, analyses: Sequence[Analysis]) -> None:
        for analysis in analyses:
            analysis.set_sentences(self._split(analysis.words))

    def write(self, analysis: Analysis, doc: Doc) -> None:
        write_sentences(doc)
