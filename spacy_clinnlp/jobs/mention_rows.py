"""One row for each finding, recommendation and value. Every word in it comes from the redacted text."""

from spacy_clinnlp.analysis import (
    CORRECTION,
    FINDING_ATTRIBUTES,
    FLAGS,
    RECOMMENDATION_ATTRIBUTES,
    START,
    Mention,
)
from spacy_clinnlp.tables.records import Row
from spacy_clinnlp.text.shown import ShownText, written

_FLAGS = (*FLAGS, "is_qualified", "is_critical")
_NUMBERS = ("size_mm", "prior_size_mm", "percent", "interval_days")
COLUMNS: dict[str, type] = {
    **dict.fromkeys(["kind", "label", "text", "section"], str),
    **dict.fromkeys(_FLAGS, int),
    "cues": str,
    **{
        name: float if name in _NUMBERS else str for name in (*FINDING_ATTRIBUTES, *RECOMMENDATION_ATTRIBUTES)
    },
    **dict.fromkeys(["follows_up", "kb_id"], str),
    **dict.fromkeys(["start", "end", "redacted_start", "redacted_end"], int),
    "sentence": str,
    **dict.fromkeys(["mention_id", "follows_up_id", "other_modalities", "value"], str),
    **dict.fromkeys(["is_counted", "is_imaging", "earliest_days"], int),
}
# Without a bound, a run-on list of findings would be written out once for each of them.
_CONTEXT = 500


def rows_of(text: ShownText) -> list[Row]:
    """The mentions in the order of the text. What a linker has named is one too, though no rule knows it."""
    analysis = text.analysis
    mentions = [
        *(analysis.findings or ()),
        *analysis.entities,
        *analysis.recommendations,
        *analysis.value_mentions,
    ]
    kept = [one for one in mentions if not (one.is_ignored and one.origin == CORRECTION)]
    return [_row(text, mention) for mention in sorted(kept, key=START)]


def _row(text: ShownText, mention: Mention) -> Row:
    analysis, start, end = text.analysis, mention.start, mention.end
    redacted_start, redacted_end = text.redacted_range(start, end)
    first, last = analysis.sentence_around(start, end)
    followed = analysis.followed_up(mention)
    optional = {
        "section": analysis.section_at(start),
        "cues": "; ".join([f"{cue.flag}: {text.slice(cue.start, cue.end)}" for cue in mention.cues]),
        "follows_up": "; ".join(dict.fromkeys(finding.label for finding in followed)),
        "follows_up_id": "; ".join([finding.id for finding in followed]),
        "other_modalities": "; ".join(mention.other_modalities),
        "kb_id": mention.kb_id,
    }
    row = {
        "mention_id": mention.id,
        "is_counted": int(mention.kind in ("finding", "value") and mention.status is not None),
        "kind": mention.kind,
        "label": mention.label,
        "text": text.whole[redacted_start:redacted_end],
        **{flag: int(bool(getattr(mention, flag))) for flag in _FLAGS},
        **text.attributes(mention),
        **{name: value for name, value in optional.items() if value},
        "start": start,
        "end": end,
        "redacted_start": redacted_start,
        "redacted_end": redacted_end,
        "sentence": text.slice(max(first, start - _CONTEXT), min(last, end + _CONTEXT)).strip(),
    }
    if mention.kind == "recommendation":
        row["is_imaging"] = int(mention.is_imaging)
        if "interval_days" in row and mention.earliest_days is not None:
            row["earliest_days"] = mention.earliest_days
    elif mention.kind == "value" and (value := text.value_of(mention)) is not None:
        row["value"] = written(value)
    if start == end:  # A correction added it, and it has no words.
        kept = ("mention_id", "is_counted", "kind", "label", "value", *_FLAGS)
        return {**{name: row[name] for name in kept if name in row}, "text": "", "sentence": ""}
    return row
