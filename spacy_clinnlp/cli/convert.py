"""`clinnlp convert`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from spacy_clinnlp.cli.options import Inputs, notify, shared_options
from spacy_clinnlp.cli.printing import print_table
from spacy_clinnlp.tables.records import ReadOptions


class CorpusFormat(StrEnum):
    TABLE = "table"
    CONLL = "conll"
    TREEBANK = "treebank"
    PUBMED_RCT = "pubmed-rct"
    PUBMED_RCT_SENTENCES = "pubmed-rct-sentences"
    SECTIONS = "sections"


def _labels(help: str, *names: str, metavar: str | None = "COLUMN") -> Any:
    return typer.Option(*names, help=help, metavar=metavar, rich_help_panel="Labels")


def _split(help: str, *names: str, **options: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Split", **options)


@shared_options
def command(
    inputs: Inputs,
    output: Annotated[Path, typer.Option("-o", "--output", help="The folder for train, dev and test.spacy.")],
    reading: ReadOptions,
    data_format: Annotated[
        CorpusFormat, typer.Option("--format", help="Open-i counts as a table.")
    ] = CorpusFormat.TABLE,
    label_column: Annotated[
        list[str] | None, _labels("Yes or no, or a class. Repeat it for several labels.")
    ] = None,
    positive: Annotated[
        list[str] | None, _labels("A value that means yes; all others mean no.", metavar="VALUE")
    ] = None,
    label_separator: Annotated[
        str | None, _labels("The cells are lists of labels.", metavar="CHARACTER")
    ] = None,
    blank_is_negative: Annotated[
        bool, _labels("A blank means no, not unlabelled.", "--blank-is-negative", metavar=None)
    ] = False,
    labels: Annotated[
        Path | None, _labels("A second table that holds the label columns.", metavar="FILE")
    ] = None,
    id_column: Annotated[str | None, _labels("What joins the reports to --labels.")] = None,
    label_id_column: Annotated[str | None, _labels("Its name in --labels, if that differs.")] = None,
    dev: Annotated[Path | None, _split("A ready dev part.", metavar="FILE")] = None,
    test: Annotated[Path | None, _split("A ready test part.", metavar="FILE")] = None,
    dev_share: Annotated[float, _split("The share to cut off as dev.", min=0, max=1)] = 0.1,
    test_share: Annotated[float, _split("The share to cut off as test; 1 for all.", min=0, max=1)] = 0.2,
    openi_split: Annotated[
        bool, _split("Test on the Open-i reports whose number divides by 3.", "--openi-split")
    ] = False,
    seed: Annotated[int, _split("Another seed gives another split.")] = 0,
) -> None:
    """Turn labelled reports into .spacy files for training. The files hold the text unredacted."""
    from spacy_clinnlp.corpus import convert
    from spacy_clinnlp.corpus.label_values import LabelOptions
    from spacy_clinnlp.corpus.labelled import TableOptions

    label_options = LabelOptions(
        columns=label_column or (),
        positive=positive or (),
        separator=label_separator,
        blank_is_negative=blank_is_negative,
    )
    table = TableOptions(
        reading=reading,
        labels=label_options,
        label_file=labels,
        id_column=id_column,
        label_id_column=label_id_column,
    )
    split = convert.SplitOptions(dev_share=dev_share, test_share=test_share, seed=seed, openi=openi_split)
    files = {"train": inputs, **{part: [path] for part, path in [("dev", dev), ("test", test)] if path}}
    corpus = convert.build_corpus(files, data_format, table, split)
    convert.write_corpus(corpus, output, [path for paths in files.values() for path in paths])
    print_table(convert.distribution(corpus))
    for remark in convert.remarks(corpus):
        notify(f"Warning: {remark}")
