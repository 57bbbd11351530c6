"""The `clinnlp_roles` component."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby, islice, pairwise
from operator import itemgetter
from typing import Any

import numpy as np
from spacy.attrs import IDX, SENT_START
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_clinnlp.analysis import Section
from spacy_clinnlp.ml.tagging.iob import TagSet
from spacy_clinnlp.ml.tagging.role_features import ROLE_SETTINGS, Passage, role_features
from spacy_clinnlp.ml.tagging.tagger import Tagger
from spacy_clinnlp.pipeline.base import Scorer
from spacy_clinnlp.pipeline.gold import annotate
from spacy_clinnlp.pipeline.tagging.trained import TrainedComponent
from spacy_clinnlp.storing.groups import write_spans
from spacy_clinnlp.storing.sentences import with_sentences
from spacy_clinnlp.storing.store import analysis_of
from spacy_clinnlp.text.headings.names import OTHER

ROLES, ROLE_SCORES = "roles", "role_scores"


class Roles(TrainedComponent[Tagger]):
    """Writes `doc.spans["roles"]`, a labelled span for each sentence, once it has been trained.

    It reads the text and its sentences, and passes over identifiers. With `restore_sections`, a Doc that has
    no known section gets one for each run of a role. It leans on the order of the sentences, so it does badly
    on a single sentence or on text whose parts come in another order than in training.

    >>> import spacy
    >>> from spacy.training import Example
    >>> nlp = spacy.blank("en")
    >>> _ = nlp.add_pipe("clinnlp_roles")
    >>> gold = {"spans": {"roles": [(0, 6, "indication"), (7, 19, "findings")]}}
    >>> _ = nlp.initialize(lambda: [Example.from_dict(nlp.make_doc("Cough. Lungs clear."), gold)] * 3)
    >>> doc = nlp("Fever. Lungs clear.")
    >>> [span.label_ for span in doc.spans["roles"]]
    ['indication', 'findings']
    """

    key = ROLES
    model_type = Tagger

    def __init__(
        self, name: str, *, tagger: Mapping[str, Any], restore_sections: bool, scorer: Scorer | None
    ) -> None:
        super().__init__(name, scorer)
        self.settings = ROLE_SETTINGS.changed(tagger, f"{name}.tagger")
        self.restore_sections = restore_sections

    def initialize(self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language) -> None:
        """Train on the gold spans. The components before this one run first, to mark the identifiers."""
        from spacy_clinnlp.ml.tagging.training import train_tagger

        gold = self.gold_docs(get_examples())
        if not gold:
            return
        passages, labels = [], []
        for reference, doc in zip(gold, annotate(nlp, gold, self), strict=True):
            ranges = {
                analysis_of(doc).words.covering(s.start_char, s.end_char): s.label_
                for s in reference.spans[ROLES]
            }
            sentences = sorted((start, end) for start, end in ranges if start < end)
            passages.append(_passage(doc, sentences))
            # The first sentence of a role reads unlike the rest, so it has a tag of its own.
            roles = ["", *map(ranges.__getitem__, sentences)]
            labels += [f"{'I' if role == before else 'B'}-{role}" for before, role in pairwise(roles)]
        tagger = train_tagger(role_features(passages), labels, self.settings)
        self.keep(tagger.get_state(), TagSet(tagger.labels).kinds)

    def annotate(self, docs: Sequence[Doc]) -> None:
        tagger, labels = self.trained, self.labels
        passages = [_passage(doc, sentence_ranges(doc)) for doc in docs]
        answers: Iterable[tuple[int, list[float]]] = ()
        if any(passage.sentences for passage in passages):
            batch = role_features(passages)
            is_role = np.array([[tag[2:] == label for label in labels] for tag in tagger.labels])
            chances = tagger.probabilities(batch) @ is_role
            best = chances if tagger.settings.decoder == "viterbi" else is_role[tagger.predict(batch)]
            # Three digits are all that the 8-bit weights bear out.
            answers = zip(best.argmax(axis=1).tolist(), chances.astype(float).round(3).tolist(), strict=True)
        for doc, (words, sentences, _) in zip(docs, passages, strict=True):
            own = list(islice(answers, len(sentences)))
            roles = [
                (words.starts[start], words.ends[end - 1], labels[label])
                for (start, end), (label, _) in zip(sentences, own, strict=True)
            ]
            write_spans(doc, ROLES, roles)
            analysis = analysis_of(doc)
            analysis.extras[ROLE_SCORES] = [dict(zip(labels, row, strict=True)) for _, row in own]
            # A line in capitals, such as "COPD", passes for an unknown heading.
            if self.restore_sections and all(one.category == OTHER for one in analysis.sections or ()):
                _write_sections(doc, roles)


def sentence_ranges(doc: Doc) -> list[tuple[int, int]]:
    """The words of each of `doc.sents`, or of the sentences that we find if none are set."""
    starts = analysis_of(doc).words.starts
    if doc.has_annotation("SENT_START"):
        offsets = doc.to_array(IDX)[doc.to_array(SENT_START) == 1].tolist()
        firsts = [bisect_left(starts, offset) for offset in offsets]
    else:
        firsts = with_sentences(doc).first_words
    return list(pairwise(sorted({0, *firsts, len(starts)})))


def _passage(doc: Doc, sentences: list[tuple[int, int]]) -> Passage:
    words = analysis_of(doc).words
    return Passage(
        words, sentences, [words.covering(one.start, one.end) for one in analysis_of(doc).identifiers or ()]
    )


def _write_sections(doc: Doc, roles: list[tuple[int, int, str]]) -> None:
    runs = [list(run) for _, run in groupby(roles, itemgetter(2))]
    sections = [(run[0][0], run[-1][1], run[0][2]) for run in runs]
    write_spans(doc, "sections", sections)
    analysis_of(doc).sections = [Section(start, end, role, body=start) for start, end, role in sections]
