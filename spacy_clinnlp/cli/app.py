"""The entry point: gathers the subcommands, and turns bad input into one line and an exit status."""

import io
import signal
import sys
import traceback
from contextlib import suppress
from typing import Annotated

import typer

from spacy_clinnlp import __version__
from spacy_clinnlp.cli import compare, convert, diff, evaluate, explain, explore, redact, run, show, track
from spacy_clinnlp.cli.arguments import flag
from spacy_clinnlp.cli.terminal import notify
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.jobs.process import own_process

_COMMANDS = {
    "Reports": (run, redact, track, show, explore, diff),
    "Models": (convert, compare, evaluate, explain),
}
# A scheduler stops a job with SIGTERM, and a terminal that closes sends SIGHUP, which Windows lacks.
_STOPS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]
_EPILOG = (
    "Start with: clinnlp run reports.csv -o labels.csv\n\n"
    "To train and package a model of your own labels, start with clinnlp convert."
)


def new_app() -> typer.Typer:
    # Typer's own tracebacks print local variables, which would hold report text.
    return typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["--help", "-h"]},
    )


def build_app() -> typer.Typer:
    app = new_app()
    app.callback(epilog=_EPILOG, invoke_without_command=True)(_top)
    for panel, modules in _COMMANDS.items():
        for module in modules:
            name = module.__name__.rpartition(".")[2]
            example = f"Example: clinnlp {name} {module.EXAMPLE}"
            app.command(name, rich_help_panel=panel, epilog=example, no_args_is_help=True)(module.command)
    return app


def _top(version: Annotated[bool, flag("--version", "Show the version and exit.")] = False) -> None:
    """Clinical reports in, a de-identified and labelled table out."""
    if version:
        typer.echo(f"spacy-clinnlp {__version__}")
        raise typer.Exit


def guarded(app: typer.Typer, name: str | None = None) -> None:
    """Run a command so that it ends with one line, and leaves no unfinished file."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A label may have letters that the console's code page lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    # As an exit, each of these clears away the drafts. Under nohup, SIGHUP is ignored and must stay so.
    stops = [number for number in _STOPS if signal.getsignal(number) is not signal.SIG_IGN]
    before = {number: signal.signal(number, lambda number, _: sys.exit(128 + number)) for number in stops}
    try:
        app(prog_name=name)
    except InputError as error:
        sys.exit(f"Error: {error}")
    except ImportError as error:
        sys.exit(f"Error: a package that this needs is missing or broken: {error}")
    except Exception as error:
        # The message of an unexpected error may quote a report, so only its place and type are shown.
        place = "".join(traceback.format_tb(error.__traceback__))
        sys.exit(f"{place}Error: an unexpected {type(error).__name__}. Please report it.")
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def main() -> None:
    own_process()
    try:
        guarded(build_app(), "clinnlp")
    except SystemExit as ending:
        if ending.code in [128 + number for number in (signal.SIGINT, *_STOPS)]:
            # The terminal may be gone.
            with suppress(OSError):
                notify("Stopped. No file was written.")
        raise
