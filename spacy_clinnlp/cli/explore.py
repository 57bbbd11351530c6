"""`clinnlp explore`."""

from functools import partial
from typing import Annotated

import typer

from spacy_clinnlp.cli import arguments, terminal
from spacy_clinnlp.cli.options import shared_options
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.jobs.models import ModelOptions, load_model
from spacy_clinnlp.tables.records import ReadOptions

EXAMPLE = "reports.xlsx -o corpus.html --by site"

_vectors = partial(typer.Option, rich_help_panel="Word vectors")


@shared_options
def command(
    inputs: arguments.Inputs,
    output: arguments.PageFile,
    reading: ReadOptions,
    model: ModelOptions,
    rows: arguments.Rows = None,
    sample: arguments.Sample = None,
    by: Annotated[
        str | None,
        typer.Option(help="Class reports by this column or label, not by verdict.", metavar="COLUMN"),
    ] = None,
    vectors: Annotated[
        str | None,
        _vectors(help="A GloVe or word2vec text file, or a spaCy pipeline.", metavar="NAME_OR_PATH"),
    ] = None,
    nearest: Annotated[
        list[str] | None, _vectors(help="List the terms and reports nearest to this.", metavar="TEXT")
    ] = None,
    nearest_row: Annotated[
        list[int] | None, _vectors(help="List the reports nearest to this row's.", metavar="ROW")
    ] = None,
    analogy: Annotated[
        list[str] | None, _vectors(help="A is to B as C is to what?", metavar='"A B C"')
    ] = None,
) -> None:
    """Write one page about a corpus: labels, lengths, terms, key phrases and word vectors."""
    from spacy_clinnlp.jobs.engine import Engine
    from spacy_clinnlp.jobs.tally import Tally
    from spacy_clinnlp.report.batch import choose
    from spacy_clinnlp.report.explore.neighbours import checked_questions
    from spacy_clinnlp.report.explore.page import LIMITS, explore_page, with_terms
    from spacy_clinnlp.report.explore.vector_files import load_word_space
    from spacy_clinnlp.tables.reading.reports import read_reports
    from spacy_clinnlp.tables.writing.atomic import whole_file

    if not vectors and (nearest or nearest_row or analogy):
        raise InputError("--nearest, --nearest-row and --analogy need --vectors.")
    tally = Tally()
    with whole_file(output, [*inputs, *model.rule_files]) as draft:
        reports = read_reports(inputs, reading)
        chosen = choose(reports, LIMITS, rows, sample)
        engine = Engine(lambda: with_terms(load_model(model)), with_terms=True)
        questions = None
        if vectors:
            asked = nearest or (), nearest_row or (), analogy or ()
            questions = checked_questions(engine, load_word_space(vectors), *asked)
        draft.write_bytes(explore_page(engine, chosen, tally, by=by, questions=questions).encode())
    terminal.finish(tally, output)
