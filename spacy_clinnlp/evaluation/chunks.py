"""The evaluation of any pipeline that writes `doc.spans["chunks"]`."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_clinnlp.corpus.gold_tokens import without_answers
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.evaluation.result import Evaluation
from spacy_clinnlp.evaluation.span_scores import chunk_tags, score_chunks
from spacy_clinnlp.report.frame import render_page

_CONFUSIONS = 12


def predict_chunks(nlp: Language, gold: list[Doc], *, tags: bool) -> list[Example]:
    docs = nlp.pipe((without_answers(doc, tags=tags) for doc in gold), batch_size=256)
    examples = [Example(doc, reference) for doc, reference in zip(docs, gold, strict=True)]
    if "chunks" not in examples[0].predicted.spans:
        raise InputError(
            'The pipeline writes no doc.spans["chunks"]: it has no chunker, or that is disabled.'
        )
    return examples


def evaluate_chunks(nlp: Language, gold: list[Doc]) -> Evaluation:
    """Scores with the corpus's POS tags, and from words alone if the pipeline can do without them."""
    gold = [doc for doc in gold if "chunks" in doc.spans]
    examples = predict_chunks(nlp, gold, tags=True)
    scores = _scores(examples)
    rows = {**scores["types"], "all chunks": scores}
    needs_tags = any(getattr(pipe, "needs_tags", False) for _, pipe in nlp.pipeline)
    if not needs_tags and any(doc.has_annotation("TAG") for doc in gold):
        scores["from_words"] = rows["from words alone"] = _scores(predict_chunks(nlp, gold, tags=False))
    names = {"precision": "Precision", "recall": "Recall", "f1": "F1", "token_accuracy": "Token accuracy"}
    summary = [["", "Chunks", *names.values()]]
    for title, row in rows.items():
        summary.append([title, f"{row['chunks']:,}", *(f"{row[n]:.4f}" if n in row else "" for n in names)])
    sentences = [list(_columns(example)) for example in examples]
    confusions = Counter(row[-2:] for rows in sentences for row in rows if row[-2] != row[-1])
    commonest = [[*tags, f"{count:,}"] for tags, count in confusions.most_common(_CONFUSIONS)]
    page = render_page(
        "evaluation/chunks.html",
        title="Chunker evaluation",
        scores=scores,
        names=names,
        summary=summary,
        confusions=[["Gold", "Predicted", "Tokens"], *commonest],
    )
    lines = "".join("".join(" ".join(row) + "\n" for row in rows) + "\n" for rows in sentences)
    return Evaluation(scores, page, summary, lines)


def _scores(examples: list[Example]) -> dict[str, Any]:
    scores = score_chunks(examples)
    counts = Counter(span.label_ for example in examples for span in example.reference.spans["chunks"])
    return {
        "texts": len(examples),
        "chunks": counts.total(),
        "precision": scores["chunks_p"],
        "recall": scores["chunks_r"],
        "f1": scores["chunks_f"],
        "token_accuracy": scores["chunks_acc"],
        "types": {
            kind: {"chunks": counts[kind], "precision": rates["p"], "recall": rates["r"], "f1": rates["f"]}
            for kind, rates in scores["chunks_per_type"].items()
        },
    }


def _columns(example: Example) -> Iterator[tuple[str, str, str, str]]:
    """What conlleval reads: word, POS tag, gold chunk tag and predicted chunk tag."""
    gold = example.reference
    for token, wanted, found in zip(
        gold, chunk_tags(gold, gold), chunk_tags(example.predicted, gold), strict=True
    ):
        yield "_".join(token.text.split()) or "_", token.tag_ or "_", wanted, found
