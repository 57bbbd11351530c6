"""All that a pipeline has said of a Doc, as an Analysis that outlives it."""

from dataclasses import replace

from spacy.tokens import Doc, Span

from spacy_clinnlp.analysis import Analysis, Mention
from spacy_clinnlp.storing import groups
from spacy_clinnlp.storing.sentences import with_sentences
from spacy_clinnlp.storing.store import flagged_mention

# In `extras`: `doc.cats`, and (start, end, question) of each of `doc.spans["answers"]`.
SCORES, ANSWERS = "scores", "answers"


def detached(doc: Doc) -> Analysis:
    """With no clinnlp_findings, the entities are the findings. `entities` keeps the linked others."""
    analysis = with_sentences(doc)
    entities = [_mention(span, "entity") for span in doc.ents]
    findings = analysis.findings
    if findings is None:
        findings, entities = [replace(one, kind="finding") for one in entities], []
    links = {(one.start, one.end): one.kb_id for one in entities if one.kb_id}
    # A linker that is not ours writes to the entities alone.
    findings = [replace(one, kb_id=links.get((one.start, one.end), one.kb_id)) for one in findings]
    if "noun_phrases" in doc.spans:
        groups.place(doc, doc.spans["noun_phrases"])
        entities += [_mention(span, "noun_phrase") for span in doc.spans["noun_phrases"]]
    answers = groups.ranges_of(doc, doc.spans[ANSWERS]) if ANSWERS in doc.spans else []
    extras = {**analysis.extras, SCORES: dict(doc.cats), ANSWERS: answers}
    return replace(analysis, findings=findings, entities=_linked_apart(entities, findings), extras=extras)


def _mention(span: Span, kind: str) -> Mention:
    start, end = span.start_char, span.end_char
    known = flagged_mention(span) or Mention(start, end, "")
    return replace(
        known, start=start, end=end, label=span.label_, kind=kind, kb_id=span.kb_id_ or known.kb_id
    )


def _linked_apart(entities: list[Mention], findings: list[Mention]) -> list[Mention]:
    """The linked entities that overlap no finding and no earlier one of them."""
    linked = [one for one in entities if one.kb_id]
    taken = {at for one in findings for at in range(one.start, one.end)} if linked else set()
    apart = []
    for one in linked:
        if taken.isdisjoint(range(one.start, one.end)):
            taken.update(range(one.start, one.end))
            apart.append(one)
    return apart
