"""The entry point: gathers the subcommands, and turns bad input into one line and an exit status."""

import pkgutil
import sys
import traceback
from importlib import import_module

import typer

from spacy_clinnlp import cli
from spacy_clinnlp.errors import InputError


def build_app() -> typer.Typer:
    """Each module of this package that has a `command` function is the subcommand of that name."""
    # Typer's own tracebacks print local variables, which would hold report text.
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback(help="Clinical reports in, a de-identified and labelled table out.")(lambda: None)
    for module in pkgutil.iter_modules(cli.__path__):
        command = getattr(import_module(f"{cli.__name__}.{module.name}"), "command", None)
        if command is not None:
            app.command(module.name)(command)
    return app


def main() -> None:
    try:
        build_app()(prog_name="clinnlp")
    except InputError as error:
        sys.exit(f"Error: {error}")
    except Exception as error:
        # The message of an unexpected error may quote a report, so only its place and type are shown.
        place = "".join(traceback.format_tb(error.__traceback__))
        sys.exit(f"{place}Error: an unexpected {type(error).__name__}. Please report it.")
