"""The tools that we compare with, each set up once for both accuracy and speed. None uses the network."""

import re
from collections.abc import Callable, Iterator, Sequence
from importlib.resources import files
from importlib.util import find_spec
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from benchmarks.figure import NotMeasured

# Gives the ranges of characters to mask.
Finder = Callable[[str], list[tuple[int, int]]]

# A short term list, as a user of negspaCy or medspaCy would start with.
_LABELS = """atelectasis cardiomegaly pleural_effusion infiltrate mass nodule pneumonia pneumothorax
    consolidation edema emphysema fibrosis pleural_thickening fracture opacity"""
TERMS = {label.replace("_", " "): label for label in _LABELS.split()} | {"effusion": "pleural_effusion"}
_MODULES = {
    "negspaCy": ["negspacy"],
    "medspaCy": ["medspacy"],
    "Philter": ["philter_lite", "nltk"],
    "Presidio": ["presidio_analyzer", "en_core_web_sm"],
    "python-crfsuite": ["pycrfsuite"],
}


def missing(peer: str) -> Iterator[NotMeasured]:
    """One line if the peer cannot run, and otherwise none."""
    for module in _MODULES[peer]:
        if not find_spec(module):
            yield NotMeasured(peer, f"{module} is not installed: see benchmarks/README.md")
            return
    if peer == "Philter":
        import nltk

        try:
            nltk.pos_tag(["word"])
        except LookupError:
            yield NotMeasured(peer, "NLTK has no part-of-speech tagger: see benchmarks/README.md")


def negspacy(terms: dict[str, str] = TERMS) -> Language:
    import negspacy.negation  # noqa: F401  (registers the `negex` factory)

    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    if terms:
        add_ruler(nlp, terms)
    # Its own name for the flag, so that it is stored as it is when we are not installed.
    nlp.add_pipe("negex", config={"extension_name": "peer_negex"})
    return nlp


def add_ruler(nlp: Language, terms: dict[str, str] = TERMS) -> None:
    ruler = nlp.add_pipe("entity_ruler", config={"phrase_matcher_attr": "LOWER"})
    ruler.add_patterns([{"label": label, "pattern": term} for term, label in terms.items()])


def read_negspacy(doc: Doc) -> list[tuple[str, bool]]:
    return [(entity.label_, entity._.peer_negex) for entity in doc.ents]


def medspacy(terms: dict[str, str] = TERMS, *, stock: bool = False) -> Language:
    """Unless `stock`, it has spaCy's sentencizer, and no ": no" rule, which misreads "FINDINGS: No X"."""
    import medspacy
    from medspacy.context import ConTextRule
    from medspacy.ner import TargetRule

    if stock:
        nlp = medspacy.load()
    else:
        nlp = medspacy.load(medspacy_disable=["medspacy_pyrush"], load_rules=False)
        nlp.add_pipe("sentencizer", first=True)
        rules = ConTextRule.from_json(files(medspacy).parent / "resources" / "en" / "context_rules.json")
        nlp.get_pipe("medspacy_context").add([rule for rule in rules if rule.literal != ": no"])
    if terms:
        nlp.get_pipe("medspacy_target_matcher").add([TargetRule(*item) for item in terms.items()])
    else:
        nlp.remove_pipe("medspacy_target_matcher")
    return nlp


def read_medspacy(doc: Doc) -> list[tuple[str, bool]]:
    return [(entity.label_, entity._.is_negated) for entity in doc.ents]


def philter() -> Finder:
    import philter_lite

    filters = philter_lite.load_filters(str(files(philter_lite) / "configs" / "philter_delta.toml"))

    def find(text: str) -> list[tuple[int, int]]:
        masked = philter_lite.transform_text_asterisk(text, philter_lite.detect_phi(text, filters)[0])
        return [run.span() for run in re.finditer(r"\*+", masked)]

    return find


def presidio() -> Finder:
    """It runs on en_core_web_sm: its default is the large model, which it would download."""
    import tldextract
    from presidio_analyzer import AnalyzerEngine
    from presidio_analyzer.nlp_engine import NerModelConfiguration, NlpEngineProvider, SpacyNlpEngine

    # Its e-mail check would fetch the list of domain endings. This one has the copy in the package.
    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    settings = NlpEngineProvider().nlp_configuration["ner_model_configuration"]
    engine: Any = SpacyNlpEngine(ner_model_configuration=NerModelConfiguration.from_dict(settings))
    engine.nlp = {"en": spacy.load("en_core_web_sm")}
    analyzer = AnalyzerEngine(nlp_engine=engine)
    return lambda text: [(found.start, found.end) for found in analyzer.analyze(text, "en")]


REDACTORS = {"Philter": philter, "Presidio": presidio}


def redaction_tool(name: str) -> Callable[[Sequence[str]], object]:
    find = REDACTORS[name]()
    return lambda texts: list(map(find, texts))


def scikit_classifier() -> Any:
    """The job of words.cfg: word and character TF-IDF, and an SVM calibrated on five folds."""
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline, make_union
    from sklearn.svm import LinearSVC

    shared = {"sublinear_tf": True, "min_df": 3}
    words = TfidfVectorizer(ngram_range=(1, 2), **shared)
    characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), **shared)
    return CalibratedClassifierCV(make_pipeline(make_union(words, characters), LinearSVC()), ensemble=False)


def scikit_linker(concepts: dict[str, list[str]]) -> Callable[[list[str]], list[str]]:
    """Gives the concept of the nearest name, by TF-IDF of character 3-grams."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    keys, names = zip(*((key, name) for key, names in concepts.items() for name in names), strict=True)
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3))
    by_gram = vectorizer.fit_transform(names).T.tocsr()
    return lambda texts: [keys[row] for row in (vectorizer.transform(texts) @ by_gram).argmax(axis=1).A1]
