"""`clinnlp show`."""

import re
from functools import partial
from typing import Annotated

import typer

from spacy_clinnlp.cli import arguments, terminal
from spacy_clinnlp.cli.options import shared_options
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.jobs.models import ModelOptions, load_model
from spacy_clinnlp.tables.records import ReadOptions

EXAMPLE = "reports.xlsx -o review.html --sample 200 --stratify verdict"

_PANEL = "Checking a sample"
_checking = partial(typer.Option, rich_help_panel=_PANEL)


@shared_options
def command(
    inputs: arguments.Inputs,
    output: arguments.PageFile,
    reading: ReadOptions,
    model: ModelOptions,
    rows: arguments.Rows = None,
    sample: arguments.Sample = None,
    stratify: Annotated[
        list[str] | None,
        _checking(help="Sample evenly by verdict, or by a label. Repeat it for several.", metavar="LABEL"),
    ] = None,
    seed: Annotated[int, _checking(help="Another seed gives another sample.", metavar="N")] = 0,
    label: Annotated[
        list[str] | None, _checking(help="Ask only for the verdict and this label.", metavar="NAME")
    ] = None,
    blind: Annotated[bool, arguments.flag("--blind", "Leave our answers off the page.", _PANEL)] = False,
    reviewer: Annotated[
        str, _checking(help="Whose marks these are: a code such as A.", metavar="CODE", show_default=False)
    ] = "",
    corrections: arguments.Corrections = None,
    only_reviewed: Annotated[
        bool, arguments.flag("--only-reviewed", "Take only the reports that the corrections judge.", _PANEL)
    ] = False,
    audit_redaction: Annotated[
        bool,
        arguments.flag("--audit-redaction", "Show what would be masked. The page then holds identifiers."),
    ] = False,
) -> None:
    """Write one page for reviewing and correcting reports: findings, cues, verdicts and their evidence."""
    from spacy_clinnlp.corrections.applying import Corrector
    from spacy_clinnlp.corrections.matching import Reviewed
    from spacy_clinnlp.corrections.reviews import label_key
    from spacy_clinnlp.jobs.engine import Engine
    from spacy_clinnlp.jobs.tally import Tally
    from spacy_clinnlp.report.batch import choose, choose_by_strata
    from spacy_clinnlp.report.review.page import LIMITS, Questions, review_page
    from spacy_clinnlp.tables.writing.atomic import whole_file

    if stratify and not sample:
        raise InputError("--stratify needs --sample.")
    if only_reviewed and (rows or sample or not corrections):
        raise InputError("--only-reviewed needs --corrections, and does not go with --rows or --sample.")
    if audit_redaction and (blind or label):
        raise InputError("--blind and --label are for labels, and do not go with --audit-redaction.")
    if not re.fullmatch(r"(\w[\w.-]{0,29})?", reviewer):
        raise InputError("--reviewer takes a short code of letters and digits.")
    tally = Tally()
    sources = [*inputs, *model.rule_files, *(corrections or ())]
    with whole_file(output, sources, private=audit_redaction) as draft:
        reviewed = Reviewed(inputs, reading, corrections or (), model)
        if only_reviewed:
            rows = ",".join(map(str, reviewed.located.by_row))
        if stratify and sample:
            engine = Engine(lambda: load_model(model))
            strata = [Corrector(engine.nlp).key_of(name, "--stratify") for name in stratify]
            chosen = choose_by_strata(engine, reviewed.reports, LIMITS, strata, rows, sample, seed)
            terminal.print_table(chosen.strata())
        else:
            strata, chosen = [], choose(reviewed.reports(again=False), LIMITS, rows, sample, seed)
            engine = Engine(lambda: load_model(model))
        asked = list(dict.fromkeys(filter(None, map(label_key, label or (strata if blind else ())))))
        terminal.warn(Corrector(engine.nlp).unknown(asked))
        questions = Questions(audit=audit_redaction, blind=blind, labels=asked, reviewer=reviewer)
        draft.write_bytes(review_page(engine, chosen, tally, questions, reviewed.located).encode())
    if audit_redaction:
        terminal.warn([f"{output} holds patient identifiers. Do not share it."])
    terminal.finish(tally, output)
