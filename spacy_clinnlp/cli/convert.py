"""`clinnlp convert`."""

from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from spacy_clinnlp.cli import arguments, terminal
from spacy_clinnlp.cli.options import shared_options
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.jobs.tally import SOME_FAILED
from spacy_clinnlp.tables.records import ReadOptions

EXAMPLE = "reports.xlsx --label-column abnormal --patient-column mrn -o mine"


class CorpusFormat(StrEnum):
    TABLE = "table"
    CONLL = "conll"
    TREEBANK = "treebank"
    PUBMED_RCT = "pubmed-rct"
    PUBMED_RCT_SENTENCES = "pubmed-rct-sentences"
    SECTIONS = "sections"


def _labels(help: str, metavar: str = "COLUMN") -> Any:
    return typer.Option(help=help, metavar=metavar, rich_help_panel="Labels")


def _split(help: str, **options: Any) -> Any:
    return typer.Option(help=help, rich_help_panel="Split", **options)


@shared_options
def command(
    inputs: arguments.Inputs,
    output: Annotated[
        Path, arguments.output("Gets train, dev and test.spacy, and a project that trains on them.", "FOLDER")
    ],
    reading: ReadOptions,
    data_format: Annotated[
        CorpusFormat, typer.Option("--format", help=f"One of: {', '.join(CorpusFormat)}.", metavar="FORMAT")
    ] = CorpusFormat.TABLE,
    label_column: Annotated[
        list[str] | None, _labels("A column of yes and no, or of classes. Repeat it for several labels.")
    ] = None,
    positive: Annotated[
        list[str] | None, _labels("A value that means yes; all others mean no.", metavar="VALUE")
    ] = None,
    label_separator: Annotated[
        str | None, _labels("The cells are lists of labels.", metavar="CHARACTER")
    ] = None,
    blank_is_negative: Annotated[
        bool, arguments.flag("--blank-is-negative", "A blank means no, not unlabelled.", "Labels")
    ] = False,
    labels: Annotated[
        Path | None, _labels("A second table that holds the label columns.", metavar="FILE")
    ] = None,
    id_column: Annotated[str | None, _labels("The id that joins the reports to --labels.")] = None,
    label_id_column: Annotated[str | None, _labels("Its name in --labels, if that differs.")] = None,
    corrections: arguments.Corrections = None,
    label: Annotated[
        list[str] | None,
        _labels("With --corrections, a label to train. Repeat it for several.", metavar="NAME"),
    ] = None,
    uncertain_is_negative: arguments.UncertainIsNegative = False,
    dev: Annotated[Path | None, _split("A ready dev part.", metavar="FILE")] = None,
    test: Annotated[Path | None, _split("A ready test part.", metavar="FILE")] = None,
    dev_share: Annotated[float, _split("The share to cut off as dev.", min=0, max=1, metavar="SHARE")] = 0.1,
    test_share: Annotated[
        float, _split("The share to cut off as test; 1 for all.", min=0, max=1, metavar="SHARE")
    ] = 0.2,
    openi_split: Annotated[
        bool,
        arguments.flag("--openi-split", "Test on the Open-i reports whose number divides by 3.", "Split"),
    ] = False,
    seed: Annotated[int, _split("Another seed gives another split.", metavar="N")] = 0,
) -> None:
    """Split labelled reports for training. The files hold the text unredacted."""
    from spacy_clinnlp.corpus import convert
    from spacy_clinnlp.corpus.corrected import CorrectionOptions
    from spacy_clinnlp.corpus.label_values import LabelOptions
    from spacy_clinnlp.corpus.labelled import TableOptions
    from spacy_clinnlp.project.folder import start_project

    if (label or uncertain_is_negative) and not corrections:
        raise InputError("--label and --uncertain-is-negative need --corrections.")
    if corrections and data_format is not CorpusFormat.TABLE:
        raise InputError(f"--corrections are for reports, not for --format {data_format}.")
    label_options = LabelOptions(
        columns=label_column or (),
        positive=positive or (),
        separator=label_separator,
        blank_is_negative=blank_is_negative,
    )
    failures: list[str] = []
    table = TableOptions(
        reading=replace(reading, on_failure=failures.append),
        labels=label_options,
        label_file=labels,
        id_column=id_column,
        label_id_column=label_id_column,
        corrections=CorrectionOptions(
            files=corrections or (), labels=label or (), uncertain_is_yes=not uncertain_is_negative
        ),
    )
    split = convert.SplitOptions(dev_share=dev_share, test_share=test_share, seed=seed, openi=openi_split)
    files = {"train": inputs, **{part: [path] for part, path in [("dev", dev), ("test", test)] if path}}
    corpus = convert.build_corpus(files, data_format, table, split)
    convert.write_corpus(corpus, output, [path for paths in files.values() for path in paths])
    is_trainable = data_format is CorpusFormat.TABLE and len(corpus) == len(convert.PARTS)
    if is_trainable:
        start_project(output)
    terminal.print_table(convert.distribution(corpus))
    terminal.warn(
        [
            *convert.own_answers([labels] if labels else inputs if label_column else []),
            *convert.remarks(corpus),
        ]
    )
    terminal.wrote(*(output / f"{part}.spacy" for part in corpus))
    if is_trainable:
        terminal.notify(f"To train, judge and package a model: {arguments.training_command(output)}")
    if failures:
        terminal.notify(f"{len(failures):,} report(s) could not be read, and are left out.")
        raise typer.Exit(SOME_FAILED)
