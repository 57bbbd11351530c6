"""The groups of options that the commands share: what to read, and which pipeline to run.

A command decorated with `shared_options` gets the reading options for a parameter of type `ReadOptions`,
and the pipeline options for one of type `ModelOptions`.
"""

import inspect
from collections.abc import Callable
from enum import StrEnum
from functools import partial, wraps
from typing import Annotated, Any

import typer

from spacy_clinnlp.cli.arguments import MODEL_HELP, AlwaysMask, NeverMask, Rules, flag, pipeline_in
from spacy_clinnlp.cli.terminal import notify
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.jobs.models import DEFAULT_MODEL, ModelOptions
from spacy_clinnlp.tables.records import InputFormat, ReadOptions


class Replacement(StrEnum):
    MASK = "mask"
    TAG = "tag"
    SURROGATE = "surrogate"


_reading = partial(typer.Option, rich_help_panel="Reading")
_redaction = partial(typer.Option, rich_help_panel="Redaction")


def _read_options(
    text_column: Annotated[
        list[str] | None,
        _reading(help="A column that holds the text. Repeat it for sections.", metavar="COLUMN"),
    ] = None,
    identifier_column: Annotated[
        list[str] | None,
        _redaction(help="A column of names or numbers to mask in its row's text.", metavar="COLUMN"),
    ] = None,
    patient_column: Annotated[
        str | None,
        _redaction(help="Whose report it is, for shifted dates and for splits.", metavar="COLUMN"),
    ] = None,
    no_header: Annotated[
        bool, flag("--no-header", "The columns have no names: call them 1, 2 ...", "Reading")
    ] = False,
    group_by: Annotated[
        list[str] | None, _reading(help="Join the rows that share this column's value.", metavar="COLUMN")
    ] = None,
    order_by: Annotated[
        str | None, _reading(help="The line number within a joined report.", metavar="COLUMN")
    ] = None,
    no_grouping: Annotated[
        bool, flag("--no-grouping", "Each row is a whole report, though they look like lines.", "Reading")
    ] = False,
    sheet: Annotated[str | None, _reading(help="The sheet of a workbook.", metavar="NAME")] = None,
    delimiter: Annotated[str | None, _reading(help="One character, or 'tab'.", metavar="CHARACTER")] = None,
    encoding: Annotated[
        str | None, _reading(help="The files' encoding, such as cp1250.", metavar="NAME")
    ] = None,
    input_format: Annotated[
        InputFormat | None,
        _reading(help=f"Read every file as one of: {', '.join(InputFormat)}.", metavar="FORMAT"),
    ] = None,
) -> ReadOptions:
    delimiter = "\t" if delimiter in ("tab", "\\t") else delimiter
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n '):
        raise InputError("--delimiter takes one character other than a quote or a space, or the word 'tab'.")
    if order_by and not group_by:
        raise InputError("--order-by needs --group-by.")
    return ReadOptions(
        text_columns=text_column or (),
        identifier_columns=identifier_column or (),
        patient_column=patient_column,
        header=not no_header,
        group_by=group_by or (),
        order_by=order_by,
        ungrouped=no_grouping,
        sheet=sheet,
        delimiter=delimiter,
        encoding=encoding,
        input_format=input_format,
        notify=notify,
    )


def _model_options(
    model: Annotated[
        str, typer.Option(help=MODEL_HELP, metavar="NAME_OR_PATH", rich_help_panel="Pipeline")
    ] = DEFAULT_MODEL,
    rules: Rules = None,
    replacement: Annotated[
        Replacement | None,
        _redaction(help="mask (XXXX, the default), tag, or surrogate (made-up values).", metavar="KIND"),
    ] = None,
    shift_dates: Annotated[
        bool, flag("--shift-dates", "Move dates instead. This and surrogates need CLINNLP_KEY.", "Redaction")
    ] = False,
    day_first: Annotated[bool, flag("--day-first", "Read 03/04 as 3 April.", "Redaction")] = False,
    mask_threshold: Annotated[
        float | None,
        _redaction(help="The chance from which a word is masked. Lower leaks less.", metavar="CHANCE"),
    ] = None,
    always_mask: AlwaysMask = None,
    never_mask: NeverMask = None,
) -> ModelOptions:
    settings = {
        "replacement": replacement and replacement.value,
        "shift_dates": shift_dates,
        "day_first": day_first,
        "always_mask": always_mask,
        "never_mask": never_mask,
    }
    # What the user did not give stays as the model has it.
    given: dict[str, Any] = {name: value for name, value in settings.items() if value}
    if mask_threshold is not None:
        given["threshold"] = mask_threshold
    return ModelOptions(pipeline_in(model), rules or (), given)


_GROUPS: dict[type, Callable[..., Any]] = {ReadOptions: _read_options, ModelOptions: _model_options}


def shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Typer has no option groups, so this swaps each grouped parameter for the options that build it."""
    parameters = inspect.signature(command, eval_str=True).parameters.values()
    builders = {
        each.name: _GROUPS[each.annotation] for each in parameters if each.annotation in list(_GROUPS)
    }
    groups = {name: inspect.signature(build).parameters for name, build in builders.items()}
    flat = [each for each in parameters if each.name not in groups]
    flat += [each for group in groups.values() for each in group.values()]

    @wraps(command)
    def with_options(**values: Any) -> None:
        built = {name: builders[name](**{key: values.pop(key) for key in groups[name]}) for name in groups}
        command(**values, **built)

    signature = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in flat])
    with_options.__signature__ = signature  # type: ignore[attr-defined]
    with_options.__annotations__ = {each.name: each.annotation for each in flat}
    return with_options
