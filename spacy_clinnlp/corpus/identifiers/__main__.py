"""Trains the tagger that redaction ships: `python -m spacy_clinnlp.corpus.identifiers ASSETS`."""

from pathlib import Path

import typer

from spacy_clinnlp.corpus.identifiers.learning import learn_anew
from spacy_clinnlp.corpus.identifiers.marked import PASSAGES, read_passages
from spacy_clinnlp.corpus.identifiers.public import training_text
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.rules.identifiers import IdentifierRule
from spacy_clinnlp.rules.loader import shipped_rules
from spacy_clinnlp.text.identifiers.lexicon import shipped_lexicon
from spacy_clinnlp.text.identifiers.marks import Marker
from spacy_clinnlp.text.identifiers.tagger import SHIPPED


def build(assets: Path, output: Path = SHIPPED) -> None:
    """Train on the project's passages, and on wnut17/, asq_phi/ and notes/ under ASSETS."""
    marker = Marker(shipped_rules("identifiers", IdentifierRule).values(), shipped_lexicon())
    try:
        public = training_text(assets, marker)
    except ModuleNotFoundError as error:
        raise InputError(f"{error.name} is missing: pip install 'spacy-clinnlp[lexicon]'") from None
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from None
    weights = learn_anew(read_passages(PASSAGES), public, marker.lexicon)
    output.write_bytes(weights.data)
    print(f"Wrote {len(weights.network.keys):,} features to {output}")


if __name__ == "__main__":
    try:
        typer.run(build)
    except InputError as problem:
        raise SystemExit(f"Error: {problem}") from None
