"""The single arguments and options that several commands share."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from spacy_clinnlp.errors import InputError


def flag(name: str, help: str, panel: str | None = None) -> Any:
    """An option that takes no value. Without an empty metavar, the help would ask for one."""
    return typer.Option(name, help=help, metavar="", rich_help_panel=panel)


def output(help: str, metavar: str = "FILE", **options: Any) -> Any:
    return typer.Option("--output", "-o", help=help, metavar=metavar, readable=False, **options)


def training_command(folder: str | Path) -> str:
    return f'spacy project run all "{folder}"' if " " in str(folder) else f"spacy project run all {folder}"


def pipeline_in(name: str) -> str:
    """A pipeline's name or folder. A project's folder, or one that training wrote, means its best model."""
    if not Path(name, "meta.json").exists():
        for best in Path(name, "model-best"), Path(name, "training", "model-best"):
            if best.is_dir():
                return str(best)
        if Path(name, "train.spacy").exists():
            raise InputError(f"{name}: has no model yet. To train one: {training_command(name)}")
    return name


def corpus_part(corpus: Path, part: str) -> Path:
    return corpus / f"{part}.spacy" if corpus.is_dir() else corpus


def _html_file(path: Path) -> Path:
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path}: the name must end in .html.")
    return path


MODEL_HELP = "A spaCy pipeline: its package's name, or its folder."

Inputs = Annotated[
    list[Path],
    typer.Argument(
        metavar="INPUT",
        help="Tables, text files, FHIR or HL7 files, folders or archives of them, or - for standard input.",
        readable=False,
    ),
]
Model = Annotated[str, typer.Argument(metavar="MODEL", help=f"{MODEL_HELP} spacy_clinnlp is the rules.")]
Rules = Annotated[
    list[Path] | None,
    typer.Option(help="Rules to add, change or switch off.", metavar="FILE", rich_help_panel="Pipeline"),
]
Workers = Annotated[
    int | None,
    typer.Option(
        min=1, max=60, metavar="N", help="How many processes. Default: all cores, on a large input."
    ),
]
Crosswalk = Annotated[
    Path | None,
    typer.Option(help="Also write where each row came from. It identifies patients.", metavar="FILE"),
]
Corrections = Annotated[
    list[Path] | None,
    typer.Option(
        help="A reviewer's file: from the page of clinnlp show, or a table of row, label and value.",
        metavar="FILE",
    ),
]
UncertainIsNegative = Annotated[
    bool, flag("--uncertain-is-negative", "Count an uncertain finding as no, where it is yes by default.")
]
_term = partial(typer.Option, metavar="TERM", rich_help_panel="Redaction")
AlwaysMask = Annotated[list[str] | None, _term(help="Also mask this word or phrase.")]
NeverMask = Annotated[list[str] | None, _term(help="Leave this word or phrase as it is.")]
PageFile = Annotated[Path, output("The page. Ends in .html.", callback=_html_file)]
Rows = Annotated[
    str | None, typer.Option(help="Only these rows of the run, such as 7,100-200.", metavar="RANGES")
]
Sample = Annotated[
    int | None, typer.Option(help="Only this many reports, drawn at random.", metavar="N", min=1)
]
