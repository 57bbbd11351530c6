"""Unpacks MTSamples: `python -m spacy_clinnlp.corpus.mtsamples ARCHIVE OUTPUT`."""

import csv
import gzip
import io
import json
from pathlib import Path
from zipfile import ZipFile

import typer


def unpack(archive: Path, output: Path) -> None:
    """Write each distinct transcription of Kaggle's archive as gzipped JSON Lines, with its specialties."""
    specialties: dict[str, list[str]] = {}
    with ZipFile(archive) as files, files.open("mtsamples.csv") as table:
        for row in csv.DictReader(io.TextIOWrapper(table, "utf-8", newline="")):
            if text := row["transcription"].strip():
                specialties.setdefault(text, []).append(row["medical_specialty"].strip())
    lines = (json.dumps({"specialties": own, "text": text}) + "\n" for text, own in specialties.items())
    output.write_bytes(gzip.compress("".join(lines).encode(), mtime=0))


if __name__ == "__main__":
    typer.run(unpack)
