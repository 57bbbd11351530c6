"""What made a table, for the file beside it. It holds no report, identifier, masked term or file name."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy_clinnlp import __version__
from spacy_clinnlp.jobs.models import DEFAULT_MODEL, ModelOptions
from spacy_clinnlp.jobs.tally import Tally
from spacy_clinnlp.tables.reading.archives import files_in
from spacy_clinnlp.tables.reading.sources import reading
from spacy_clinnlp.tables.records import ReadOptions, Report, Row

if TYPE_CHECKING:
    from spacy.language import Language

MANIFEST_ENDING = ".manifest.json"
_TERM_LISTS = ("always_mask", "never_mask")


def manifest_beside(table: Path) -> Path:
    return table.with_name(table.name + MANIFEST_ENDING)


def rules_digest(nlp: "Language") -> str:
    """Changes with the shipped rules and with the user's. The letter keeps it text in a spreadsheet."""
    from spacy_clinnlp.rules.loader import shipped_digest

    changes = [own for _, pipe in nlp.pipeline if (own := getattr(pipe, "changes", None))]
    return "r" + hashlib.sha256(json.dumps([shipped_digest(), changes]).encode()).hexdigest()[:16]


def describe_pipeline(nlp: "Language", model: ModelOptions) -> dict[str, Any]:
    """A saved model is named as in its meta.json, and told from others by a digest of its files."""
    about = {
        "name": DEFAULT_MODEL,
        "version": __version__,
        "components": [nlp.get_pipe_meta(name).factory for name in nlp.pipe_names],
    }
    if model.name != DEFAULT_MODEL:
        about.update(name=f"{nlp.lang}_{nlp.meta['name']}", version=nlp.meta["version"])
        about.update({"digest": _digest_of(nlp.path)} if nlp.path else {})
    return {"rules": rules_digest(nlp), "model": about}


class Manifest:
    """Gathers a run's facts as it goes."""

    def __init__(self, inputs: Sequence[Path], corrections: Sequence[Path]) -> None:
        self._inputs, self._corrections = inputs, corrections
        self._has_pipe = not all(path.is_file() or path.is_dir() for path in inputs)
        self._texts = hashlib.sha256()
        self._counts = dict.fromkeys(["abnormal", "normal", "confirmed", "corrected"], 0)

    def add(self, reports: Iterable[Report], rows: Iterable[Row]) -> None:
        for report in reports if self._has_pipe else ():
            self._texts.update(report.text.encode(errors="replace") + b"\0")
        for row in rows:
            for name in {1: "abnormal", 0: "normal"}.get(row.get("abnormal", -1)), row.get("review"):
                if name in self._counts:
                    self._counts[name] += 1

    def write(
        self, paths: Iterable[Path], pipeline: Mapping[str, Any], options: Mapping[str, Any], tally: Tally
    ) -> None:
        counts = {"reports": tally.reports, "empty": tally.empty, "no_verdict": tally.unjudged}
        counts.update({"withdrawn": tally.withdrawn} if tally.withdrawn else {})
        content = {
            "version": __version__,
            **pipeline,
            "options": options,
            "counts": {**counts, "failed": tally.failed, **{k: n for k, n in self._counts.items() if n}},
            # A pipe cannot be read again, so the digest of the run's texts stands for it.
            "inputs": [_digest_of(path) or self._texts.hexdigest() for path in self._inputs],
            "corrections": list(map(_digest_of, self._corrections)),
        }
        for path in paths:
            path.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8", newline="\n")


def options_of(read: ReadOptions, model: ModelOptions, **own: Any) -> dict[str, Any]:
    """The options that were given. Terms and rule files are counted, and a sheet's name is left out."""
    given = vars(replace(read, required=(), live=False))
    options = {
        name: value
        for name, value in given.items()
        if value != getattr(ReadOptions, name) and not callable(value)
    }
    options.update({"sheet": True} if read.sheet else {}, rule_files=len(model.rule_files))
    options.update({name: len(v) if name in _TERM_LISTS else v for name, v in model.redaction.items()})
    return {name: value for name, value in {**options, **own}.items() if value or value is False}


def _digest_of(path: Path) -> str:
    """A file's SHA-256. A folder has one for all its files, as a single report's could confirm a guess."""
    if path.is_dir():
        return hashlib.sha256("".join(_digests_in(path)).encode()).hexdigest()
    if not path.is_file():
        return ""
    with reading(path), path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _digests_in(folder: Path) -> Iterator[str]:
    files = (file for file in files_in(str(folder)) if not file.endswith(MANIFEST_ENDING))
    return (_digest_of(Path(file)) for file in files)
