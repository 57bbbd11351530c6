"""Output that appears whole or not at all, and never in place of an input."""

import os
import re
import secrets
import shutil
import stat
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from spacy_clinnlp.errors import InputError


def check_outputs(outputs: Sequence[Path], inputs: Iterable[str | Path] = ()) -> None:
    """Refuse, before any work is done, outputs that would replace an input or each other."""
    resolved = [output.resolve() for output in outputs]
    existing = [Path(path).resolve() for path in inputs if str(path) != "-" and Path(path).exists()]
    for output, target in zip(outputs, resolved, strict=True):
        if resolved.count(target) > 1:
            raise InputError(f"{output}: is named for two outputs.")
        if any(folder.is_file() for folder in target.parents):
            raise InputError(f"{output}: its folder cannot be made, because a file has that name.")
        if not target.exists():
            continue
        if not target.is_file():
            raise InputError(f"{output}: is not a file. Give the name of a file to write.")
        if any(target.samefile(path) for path in existing):
            raise InputError(f"{output}: is also an input, and an input is never overwritten.")
        if any(target.is_relative_to(path) for path in existing):
            raise InputError(f"{output}: is in an input folder, and an input is never overwritten.")
        # Windows does not replace a file that Excel has open, and would say so only after the whole run.
        try:
            target.open("r+b").close()
        except OSError:
            raise InputError(f"{output}: is open in another program, or is read-only.") from None


def new_draft(target: Path) -> Path:
    """A hidden name beside an output. Drafts that a killed run left there hold reports, and are removed."""
    start = f".{target.name[:80]}."
    left = re.compile(rf"{re.escape(start)}[0-9a-f]{{8}}\.part")
    with suppress(OSError):
        for draft in target.parent.iterdir():
            if left.fullmatch(draft.name):
                with suppress(OSError):
                    _remove_unless_claimed(draft)
    return target.with_name(f"{start}{secrets.token_hex(4)}.part")


def _remove_unless_claimed(draft: Path) -> None:
    os.close(_locked(draft))
    if draft.is_dir():
        shutil.rmtree(draft)
    else:
        draft.unlink()


@contextmanager
def claimed(draft: Path) -> Iterator[None]:
    """Keeps another run for the same output from removing this draft. The claim ends with the process."""
    with ExitStack() as stack:
        # Some network drives have no locks.
        with suppress(OSError):
            stack.callback(os.close, _locked(draft))
        yield


def _locked(path: Path) -> int:
    """Windows needs no lock, as it removes no file that is open."""
    descriptor = os.open(path, os.O_RDONLY)
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            os.close(descriptor)
            raise
    return descriptor


@contextmanager
def whole_files(
    outputs: Sequence[Path], inputs: Iterable[str | Path] = (), private: Collection[Path] = ()
) -> Iterator[list[Path]]:
    """Hidden paths to write to. They take the outputs' names only if the block ends without an error.

    Outputs that are `private` identify patients, so only their owner may read them.
    """
    check_outputs(outputs, inputs)
    targets = [output.resolve() for output in outputs]
    drafts = list(map(new_draft, targets))
    with ExitStack() as stack, ExitStack() as claims:
        try:
            for output, draft, target in zip(outputs, drafts, targets, strict=True):
                # A file that was kept from other users stays so when it is replaced.
                mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else 0o666
                target.parent.mkdir(parents=True, exist_ok=True)
                draft.touch(0o600 if output in private else mode, exist_ok=False)
                stack.callback(draft.unlink, missing_ok=True)
                claims.enter_context(claimed(draft))
            yield drafts
            for draft in drafts:
                with draft.open("r+b") as stream:
                    os.fsync(stream.fileno())
            # Windows renames no open file.
            claims.close()
            for draft, target in zip(drafts, targets, strict=True):
                draft.replace(target)
        except OSError as error:
            reason = os.strerror(error.errno) if error.errno else "cannot be written"
            raise InputError(f"{', '.join(map(str, outputs))}: {reason}.") from None


@contextmanager
def whole_file(output: Path, inputs: Iterable[str | Path] = (), *, private: bool = False) -> Iterator[Path]:
    """`whole_files` for one output."""
    with whole_files([output], inputs, [output] if private else ()) as (draft,):
        yield draft
