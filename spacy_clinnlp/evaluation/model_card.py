"""The model card and the metadata of a packaged classifier."""

from typing import Any

from spacy.language import Language

from spacy_clinnlp import __version__
from spacy_clinnlp.evaluation.categories import RATE_NAMES, shown
from spacy_clinnlp.jobs.models import pipes_made_by
from spacy_clinnlp.report.frame import render_fragment


def describe(
    nlp: Language, name: str, version: str, scores: dict[str, Any], assets: list[dict[str, Any]]
) -> dict[str, Any]:
    """The package's meta.json. Its `notes` are the card, in Markdown, with no text of any report."""
    classifier = next(iter(pipes_made_by(nlp, "clinnlp_textcat")), None)
    card = render_fragment(
        "evaluation/model_card.md",
        package=f"{nlp.lang}_{name}",
        version=version,
        needs=__version__,
        pipeline=nlp.pipe_names,
        redacts=bool(pipes_made_by(nlp, "clinnlp_redact")),
        assets=assets,
        scores=scores,
        rate_names=RATE_NAMES,
        shown=shown,
        training=classifier and classifier.training_summary,
        settings=classifier and classifier.settings,
    )
    return {
        **nlp.meta,
        "name": name,
        "version": version,
        "description": f"Classifies reports as: {', '.join(scores['labels'])}",
        # The rules' output is the model's input, so another version could change the scores.
        "requirements": [f"spacy-clinnlp=={__version__}"],
        "sources": [{"name": " ".join(asset.get("description", asset["dest"]).split())} for asset in assets],
        "notes": card,
    }
