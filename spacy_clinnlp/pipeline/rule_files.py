"""Adds the rules of a file, ours or medspaCy's, to the components of a pipeline."""

from pathlib import Path

from spacy.language import Language

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.pipeline.base import RuleComponent
from spacy_clinnlp.rules.foreign import translate
from spacy_clinnlp.rules.loader import read_rule_file


def add_rule_file(nlp: Language, path: str | Path) -> None:
    """Give each kind of rule in a file to the components that use it. They save the rules, not the path."""
    path = Path(path)
    ruled: list[RuleComponent] = [pipe for _, pipe in nlp.components if isinstance(pipe, RuleComponent)]
    for kind, changes in translate(read_rule_file(path), source=path.name).items():
        pipes = [pipe for pipe in ruled if pipe.kind == kind]
        if not pipes:
            known = sorted({pipe.kind for pipe in ruled})
            raise InputError(
                f"{path.name}: no component takes '{kind}' rules. The kinds here: {', '.join(known)}."
            )
        for pipe in pipes:
            pipe.add_rules(changes, source=path.name)
