"""`clinnlp explore`."""

from dataclasses import replace
from functools import partial
from typing import Annotated

import typer

from spacy_clinnlp.cli.options import Inputs, notify, shared_options
from spacy_clinnlp.cli.page_options import PageFile, Rows, Sample
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.models import ModelOptions, load_model
from spacy_clinnlp.tables.records import ReadOptions

_vectors = partial(typer.Option, rich_help_panel="Word vectors")


@shared_options
def command(
    inputs: Inputs,
    output: PageFile,
    reading: ReadOptions,
    model: ModelOptions,
    rows: Rows = None,
    sample: Sample = None,
    by: Annotated[
        str | None, typer.Option(help="Class reports by this column, not by their verdict.", metavar="COLUMN")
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
    from spacy_clinnlp.report import batch
    from spacy_clinnlp.report.explore import neighbours
    from spacy_clinnlp.report.explore import page as explore
    from spacy_clinnlp.report.explore.vector_files import load_word_space
    from spacy_clinnlp.tables.labelling.documents import Tally
    from spacy_clinnlp.tables.reading.reports import read_reports
    from spacy_clinnlp.tables.writing.atomic import whole_file

    if not vectors and (nearest or nearest_row or analogy):
        raise InputError("--nearest, --nearest-row and --analogy need --vectors.")
    tally = Tally()
    with whole_file(output, inputs) as draft:
        reports = read_reports(inputs, replace(reading, required=[by] if by else []))
        chosen = batch.choose(reports, explore.LIMITS, rows, sample)
        nlp = load_model(model)
        explore.add_terms(nlp)
        questions = None
        if vectors:
            asked = nearest or (), nearest_row or (), analogy or ()
            questions = neighbours.checked_questions(nlp, load_word_space(vectors), *asked)
        draft.write_bytes(explore.explore_page(nlp, chosen, tally, by=by, questions=questions).encode())
    notify(str(tally))
    raise typer.Exit(tally.exit_status)
