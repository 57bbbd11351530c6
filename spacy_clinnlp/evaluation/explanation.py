"""What `clinnlp explain` shows: a classifier's top terms, or what decided one text's labels."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from operator import itemgetter

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.evaluation.cohorts import cohort_rows
from spacy_clinnlp.jobs.models import pipes_made_by
from spacy_clinnlp.ml.textcat.attribution import MOST_TRIED, Effects, drivers, term_effects
from spacy_clinnlp.ml.textcat.safety import CRITICAL_FLOOR
from spacy_clinnlp.pipeline.textcat.classifier import TextClassifier
from spacy_clinnlp.report.review.summary import summarize
from spacy_clinnlp.storing.detach import detached
from spacy_clinnlp.words import WORD

# A heading, and a table whose first row is its header.
Section = tuple[str, list[list[str]]]


def top_terms(nlp: Language, count: int) -> Iterator[Section]:
    classifiers = pipes_made_by(nlp, "clinnlp_textcat")
    if not classifiers:
        raise InputError("Top terms need a pipeline with clinnlp_textcat. For any other, give a text.")
    for classifier in classifiers:
        for label, effects in term_effects(classifier.require_model()).items():
            yield label, _for_and_against(effects, count)


def explain_text(nlp: Language, text: str, count: int) -> Iterator[Section]:
    if not any(map(str.isalnum, text)):
        raise InputError("The text has no words to explain.")
    doc = nlp(text)
    if doc._.labels is not None:
        yield _explain_rules(doc)
        for finder in pipes_made_by(nlp, "clinnlp_findings"):
            if rows := cohort_rows(detached(doc), finder.stage.kinds, finder.own_kinds):
                yield "Cohorts", [["Cohort", "Report is", "Words", "Because"], *rows]
    elif not doc.cats:
        raise InputError("The pipeline has neither clinnlp_labels nor a classifier, so it labels nothing.")
    classifiers = pipes_made_by(nlp, "clinnlp_textcat")
    for classifier in classifiers:
        yield from _explain_ours(classifier, doc, count)
    if doc.cats and not classifiers:
        yield from _explain_any(nlp, doc, count)
    if identifiers := detached(doc).identifiers:
        rows = [[f"{one.start}-{one.end}", one.kind, one.replacement, one.origin] for one in identifiers]
        yield "Identifiers", [["Characters", "Kind", "Replaced by", "Found by"], *rows]


def _explain_rules(doc: Doc) -> Section:
    """What the review page shows beside a report."""
    summary = summarize(detached(doc))
    rows = [
        [label.name, mention.status, mention.text, ", ".join(mention.details)]
        for label in summary.labels
        for mention in label.mentions
    ]
    rows += [[one.label, "not counted", one.text, ", ".join(one.details)] for one in summary.ignored]
    rows += [[one.label, "value", one.text, ", ".join(one.details)] for one in summary.values]
    rows += [["", "advice", one.text, ", ".join(one.details)] for one in summary.recommendations]
    rows += [
        ["", "not recognized" if quote.is_unrecognized else "abnormal", quote.text, f"rule: {quote.rule}"]
        for quote in summary.quotes
        if quote.rule
    ]
    rows += [["", "normal", quote.text, f"rule: {quote.rule}"] for quote in summary.normal_quotes]
    heading = f"By the rules: {summary.verdict_name.lower()}. {summary.reason}"
    return heading.rstrip(), [["Label", "Status", "Words", "Details"], *rows]


def _by_score(doc: Doc, labels: Sequence[str]) -> list[str]:
    return sorted(labels, key=doc.cats.__getitem__, reverse=True)


def _explain_ours(classifier: TextClassifier, doc: Doc, count: int) -> Iterator[Section]:
    model, sample = classifier.require_model(), classifier.read(doc)
    if not sample or doc._.predicted is None:
        raise InputError("The classifier finds nothing to judge in this text, and gives it no verdict.")
    for label in _by_score(doc, model.labels):
        column = model.labels.index(label)
        passage, effects = drivers(model, sample, column)
        verdict = "yes" if label in doc._.predicted else "no"
        threshold = "" if model.exclusive else f", threshold {model.thresholds[column]:.3f}"
        lines = [f"{label}: {verdict} (score {doc.cats[label]:.3f}{threshold})"]
        if floor := abs(model.raw.floors([sample])[0, column]):
            reason = (
                "a critical finding" if floor == CRITICAL_FLOOR else "wording that training never excused"
            )
            lines.append(f"The rules flagged {reason}, which settles this label whatever the weights say.")
        if passage.words != sample[0].words:
            lines.append(f"One sentence set the score: {' '.join(passage.words)}")
        yield "\n".join(lines), _for_and_against(effects, count)


def _explain_any(nlp: Language, doc: Doc, count: int) -> Iterator[Section]:
    """Scores the text again without each word. Only words of the redacted text are shown."""
    words = [word for word in dict.fromkeys(WORD.findall(doc._.redacted)) if word.isalnum()][:MOST_TRIED]
    text = doc.text
    without = [other.cats for other in nlp.pipe((_without(text, word) for word in words), batch_size=16)]
    for label in _by_score(doc, list(doc.cats)):
        changes = [_log_odds(doc.cats, label) - _log_odds(cats, label) for cats in without]
        yield (
            f"{label} (score {doc.cats[label]:.3f})",
            _for_and_against(list(zip(words, changes, strict=True)), count),
        )


def _without(text: str, word: str) -> str:
    return WORD.sub(lambda match: "" if match[0] == word else match[0], text)


def _log_odds(cats: Mapping[str, float], label: str) -> float:
    probability = np.clip(cats.get(label, 0.0), 1e-7, 1 - 1e-7)
    return float(np.log(probability / (1 - probability)))


def _for_and_against(effects: Effects, count: int) -> list[list[str]]:
    ranked = sorted(effects, key=itemgetter(1))
    raising = [f"{value:+.2f}  {term}" for term, value in ranked[::-1][:count] if value >= 0.005]
    lowering = [f"{value:+.2f}  {term}" for term, value in ranked[:count] if value <= -0.005]
    return [["For (log-odds)", "Against"], *map(list, zip_longest(raising, lowering, fillvalue=""))]
