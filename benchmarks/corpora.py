"""Readers for the public data sets."""

import gzip
import json
from pathlib import Path
from typing import Any


def read_jsonl(path: Path) -> list[dict[str, Any]]:
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [json.loads(line) for line in data.splitlines()]


def long_notes(data: Path) -> list[str]:
    return [note["text"] for note in read_jsonl(data / "notes" / "mtsamples.jsonl.gz")]
