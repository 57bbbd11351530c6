"""The factories of the chunker, the sentence roles and the linker, and what their configs name."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import registry


@Language.factory(
    "clinnlp_chunker",
    assigns=["doc.spans"],
    # An empty section stands for its defaults, which are in ml/tagging/chunking.py.
    default_config={
        "tagger": {},
        "pos_tagger": {},
        "mark_ends": True,
        "noun_phrases": False,
        "proper_nouns": None,
        "scorer": {"@scorers": "clinnlp.chunk_scorer.v1"},
    },
    default_score_weights={"chunks_f": 1.0, "chunks_p": 0.0, "chunks_r": 0.0, "chunks_per_type": None},
)
def make_chunker(
    nlp: Language,
    name: str,
    tagger: dict[str, Any],
    pos_tagger: dict[str, Any] | None,
    mark_ends: bool,
    noun_phrases: bool,
    proper_nouns: str | None,
    scorer: Callable | None,
) -> Any:
    from spacy_clinnlp.pipeline.tagging.chunker import Chunker, serve_noun_chunks

    serve_noun_chunks(nlp)
    return Chunker(
        name,
        tagger=tagger,
        pos_tagger=pos_tagger,
        mark_ends=mark_ends,
        noun_phrases=noun_phrases,
        proper_nouns=proper_nouns,
        scorer=scorer,
    )


@Language.factory(
    "clinnlp_roles",
    assigns=["doc.spans"],
    default_config={
        "tagger": {},
        "restore_sections": False,
        "scorer": {"@scorers": "clinnlp.role_scorer.v1"},
    },
    default_score_weights={"roles_f": 1.0, "roles_acc": 0.0, "roles_per_type": None},
)
def make_roles(
    nlp: Language, name: str, tagger: dict[str, Any], restore_sections: bool, scorer: Callable | None
) -> Any:
    from spacy_clinnlp.pipeline.tagging.roles import Roles

    return Roles(name, tagger=tagger, restore_sections=restore_sections, scorer=scorer)


@Language.factory(
    "clinnlp_linker",
    assigns=["token.ent_kb_id", "span._.candidates"],
    default_config={
        "vocabulary": [],
        "span_groups": ["findings", "noun_phrases"],
        "threshold": 0.8,
        "candidates": 5,
        "wikidata": None,
    },
)
def make_linker(
    nlp: Language,
    name: str,
    vocabulary: str | list[str],
    span_groups: list[str],
    threshold: float,
    candidates: int,
    wikidata: dict[str, Any] | None,
) -> Any:
    from spacy_clinnlp.corpus.vocabulary import read_vocabulary
    from spacy_clinnlp.pipeline.linker import Linker

    remote = None
    if wikidata is not None:
        from spacy_clinnlp.interop.wikidata import Wikidata

        remote = Wikidata(wikidata, f"{name}.wikidata")
    return Linker(
        name,
        paths=[vocabulary] if isinstance(vocabulary, str) else vocabulary,
        read=read_vocabulary,
        span_groups=span_groups,
        threshold=threshold,
        candidates=candidates,
        remote=remote,
    )


@registry.scorers("clinnlp.chunk_scorer.v1")
def make_chunk_scorer() -> Callable:
    from spacy_clinnlp.evaluation.span_scores import score_chunks

    return score_chunks


@registry.scorers("clinnlp.role_scorer.v1")
def make_role_scorer() -> Callable:
    from spacy_clinnlp.evaluation.span_scores import score_roles

    return score_roles


@registry.readers("clinnlp.GoldTokens.v1")
def make_gold_token_reader(path: Path | None, tags: bool = True) -> Callable:
    from spacy_clinnlp.corpus.gold_tokens import read_examples

    return partial(read_examples, path, tags)


@registry.readers("clinnlp.ReportStyle.v1")
def make_report_style_reader(path: Path | None, invented: int) -> Callable:
    from spacy_clinnlp.corpus.report_style import report_style_examples

    return partial(report_style_examples, path, invented)
