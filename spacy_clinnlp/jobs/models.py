"""Loading the pipeline that a command runs. It always redacts, whatever model was chosen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy_clinnlp.errors import InputError

if TYPE_CHECKING:
    from spacy.language import Language

DEFAULT_MODEL = "spacy_clinnlp"
REDACT = "clinnlp_redact"


@dataclass(frozen=True)
class ModelOptions:
    """All that it takes to load the same pipeline in another process. `redaction` holds its settings."""

    name: str = DEFAULT_MODEL
    rule_files: Sequence[Path] = ()
    redaction: Mapping[str, Any] = field(default_factory=dict)


def load_model(options: ModelOptions | None = None, *, only: str | None = None) -> "Language":
    """The chosen pipeline with the user's rules, and with `clinnlp_redact` added or enabled if need be.

    With `only`, just the components of that factory are enabled.
    """
    options = options or ModelOptions()
    nlp = _load(options.name)
    _ensure_redaction(nlp, options.redaction)
    for path in options.rule_files:
        from spacy_clinnlp.pipeline.rule_files import add_rule_file

        add_rule_file(nlp, path)
    if only:
        nlp.select_pipes(enable=[name for name in nlp.pipe_names if nlp.get_pipe_meta(name).factory == only])
    return nlp


def pipes_made_by(nlp: "Language", factory: str) -> list[Any]:
    """The enabled components of one factory, whatever names they were given."""
    return [pipe for name, pipe in nlp.pipeline if nlp.get_pipe_meta(name).factory == factory]


def _load(name: str) -> "Language":
    import spacy

    if name == DEFAULT_MODEL:
        import spacy_clinnlp

        return spacy_clinnlp.load()
    try:
        return spacy.load(name)
    except InputError:
        raise
    except (OSError, ValueError, ImportError, AttributeError, KeyError, TypeError) as error:
        reason = next(
            (line.strip() for line in str(error).splitlines() if line.strip()), type(error).__name__
        )
        raise InputError(f"The model {name} cannot be loaded. {reason}") from None


def _ensure_redaction(nlp: "Language", settings: Mapping[str, Any]) -> None:
    names = [name for name in nlp.component_names if nlp.get_pipe_meta(name).factory == REDACT]
    if not names:
        # Our components that follow it leave identifiers out of what they write.
        ours = [
            name for name in nlp.component_names if nlp.get_pipe_meta(name).factory.startswith("clinnlp_")
        ]
        nlp.add_pipe(REDACT, before=ours[0] if ours else None)
    for name in names:
        nlp.enable_pipe(name)
    for pipe in pipes_made_by(nlp, REDACT) if settings else ():
        pipe.configure(**settings)
