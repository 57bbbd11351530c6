"""The paragraph for a paper's methods: what was run, how it was checked, and what was found."""

from collections.abc import Mapping, Sequence
from typing import Any

from spacy.language import Language

from spacy_clinnlp import __version__
from spacy_clinnlp.corrections.reviews import Review
from spacy_clinnlp.evaluation.predictions import Scored
from spacy_clinnlp.evaluation.sample import Sample
from spacy_clinnlp.jobs.manifest import rules_digest
from spacy_clinnlp.report.verdicts import readable

_MOST_LABELS = 5
_NAMES = {"sensitivity": "sensitivity", "specificity": "specificity", "ppv": "PPV"}


def program_of(nlp: Language) -> str:
    program = f"spacy-clinnlp {__version__} (rules {rules_digest(nlp)})"
    if any("doc.cats" in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names):
        # Until it is packaged, a model has only spaCy's placeholders for a name and a version.
        name = f" ({nlp.lang}_{nlp.meta['name']} {nlp.meta['version']})" * (nlp.meta["version"] != "0.0.0")
        return f"a trained classifier{name} in {program}"
    return program


def in_words(rate: Mapping[str, Any]) -> str:
    return "{value:.1%} (95% CI {low:.1%} to {high:.1%})".format(**rate)


def listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def review_in_words(sample: Sample) -> str:
    """How the reports were chosen, and who read them."""
    judged, draws = len(sample.by_row), sample.read
    if draws:
        first = sample.draws[0]
        drawn = sum(round(draw.stratum_size / draw.weight) for draw in draws)
        strata = [f"{readable(one.stratum)}, {size:,} of {one.stratum_size:,}" for one, size in draws.items()]
        how = listed(readable(first.sample).split(" and "))
        chosen = f"Of {first.population:,} reports, {drawn:,} were drawn {how}"
        chosen += f", and {judged:,} of them were read" if judged < drawn else ", and all were read"
        chosen += f" ({'; '.join(strata)})." if len(strata) > 1 else "."
    elif judged == sample.total:
        chosen = f"All {judged:,} reports were read."
    else:
        chosen = f"Of {sample.total:,} reports, {judged:,} were read; they were not a random sample."
    return f"{chosen} {_readers(list(sample.by_row.values()))}"


def _readers(by_report: Sequence[Sequence[Review]]) -> str:
    readers = [sum(review.readers for review in reviews) for reviews in by_report]
    several = sum(count > 1 for count in readers)
    who = "Each was read by one reviewer"
    if several:
        count = "two" if max(readers) == 2 else "two or more"
        share = "Each was" if several == len(by_report) else f"Of these, {several:,} were"
        who = f"{share} read by {count} reviewers"
    reviews = [review for reviews in by_report for review in reviews]
    if any(review.readers > 1 for review in reviews):
        blind = ", blind to the program's output" * all(review.is_blind for review in reviews)
        return f"{who}{blind}. Their differences were then settled."
    if all(review.is_blind for review in reviews):
        return f"{who}, blind to the program's output."
    if all(review.fingerprint and not review.is_blind for review in reviews):
        return f"{who}, who saw the program's output."
    if any(review.is_blind for review in reviews):
        return f"{who}. Only some of the readings were blind to the program's output."
    return f"{who}."


def methods_of(scored: Scored, scores: Mapping[str, Any], opening: str) -> str:
    sentences = [opening]
    if scored.by_rules or "review" in scores:
        sentences.append(
            f"Uncertain findings counted as {'positive' if scored.uncertain_is_yes else 'negative'}."
        )
    if scored.by_rules:
        sentences.append("A report with no verdict counted as abnormal.")
    sentences.append(
        "Intervals are Wilson's."
        if scored.strata is None
        else "Estimates are weighted by the inverse of each stratum's sampling fraction, with mid-p "
        "intervals from a Bayesian bootstrap within strata."
    )
    for label, rates in list(scores["labels"].items())[:_MOST_LABELS]:
        found = [
            f"{name} was {in_words(rates[key])}"
            for key, name in _NAMES.items()
            if rates[key]["value"] is not None
        ]
        positives = rates["counts"]["tp"] + rates["counts"]["fn"]
        sentences.append(f"For {readable(label)} ({positives:,} positive), {listed(found)}.")
        if (rules := scores.get("rules", {}).get(label)) and None not in (
            rules["f1"]["value"],
            rates["f1"]["value"],
        ):
            sentences.append(
                f"Its F1 was {rates['f1']['value']:.2f}, and the rules' alone {rules['f1']['value']:.2f}."
            )
    for name, own in scores.get("values", {}).items():
        sentences.append(
            f"Of reports with a value of {readable(name)} ({own['reports']:,} read), it was exactly right "
            f"in {in_words(own['accuracy'])}."
        )
    for pair in scores.get("agreement", ())[:1]:
        agreed = [_agreed(*one) for one in list(pair["labels"].items())[:_MOST_LABELS]]
        sentences.append(f"The reviewers agreed {listed(agreed)}.")
    if disputed := scores.get("review", {}).get("disputed"):
        sentences.append(f"Labels on which the reviewers were evenly split ({disputed:,}) were left out.")
    return " ".join(sentences)


def _agreed(label: str, rates: Mapping[str, Any]) -> str:
    agreed = f"on {readable(label)} in {rates['agreed']:,} of {rates['reports']:,}"
    if rates["kappa"]["value"] is None:
        return agreed
    return agreed + " (Cohen's kappa {value:.2f}, 95% CI {low:.2f} to {high:.2f})".format(**rates["kappa"])
