"""Reports in each format that the command reads, and the command's time on them."""

import base64
import csv
import gzip
import json
import zipfile
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from pathlib import Path
from xml.sax.saxutils import escape

from benchmarks.timing.clocks import Timing, time_command

_HEADER = ("id", "report")
Texts = Iterable[str]


def _delimited(delimiter: str, path: Path, texts: Texts) -> None:
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "wt", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(chain([_HEADER], enumerate(texts)))


def _records(texts: Texts) -> list[dict[str, object]]:
    return [dict(zip(_HEADER, row, strict=True)) for row in enumerate(texts)]


def _json(path: Path, texts: Texts) -> None:
    path.write_text(json.dumps(_records(texts)), encoding="utf-8")


def _json_lines(path: Path, texts: Texts, records: Callable[[Texts], list] = _records) -> None:
    path.write_text("\n".join(map(json.dumps, records(texts))), encoding="utf-8")


def _resources(texts: Texts) -> list[dict[str, object]]:
    forms = ({"contentType": "text/plain", "data": base64.b64encode(t.encode()).decode()} for t in texts)
    return [{"resourceType": "DiagnosticReport", "status": "final", "presentedForm": [f]} for f in forms]


def _workbook(path: Path, texts: Texts) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(chain([_HEADER], enumerate(texts))):
            sheet.write_row(number, 0, row)


def _parquet(path: Path, texts: Texts) -> None:
    from pyarrow import Table, parquet

    parquet.write_table(Table.from_pylist(_records(texts)), path)


def _hl7(path: Path, texts: Texts) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        for number, text in enumerate(texts):
            file.write(f"MSH|^~\\&|RIS|X|EHR|X|20210304||ORU^R01|{number}|P|2.5\r")
            file.write(f"PID|1||{10_000_000 + number}||QUILL^ADA\rOBR|1||RX{number}|CXR\r")
            file.writelines(f"OBX|{i}|TX|TEXT||{line}||||||F\r" for i, line in enumerate(text.split("\n"), 1))


def _folder(path: Path, texts: Texts) -> None:
    path.mkdir()
    for number, text in enumerate(texts):
        (path / f"{number}.txt").write_text(text, encoding="utf-8")


def _openi_archive(path: Path, texts: Texts) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, text in enumerate(texts):
            body = f'<Abstract><AbstractText Label="FINDINGS">{escape(text)}</AbstractText></Abstract>'
            archive.writestr(f"{number}.xml", f'<eCitation><IUXRId id="{number}"/>{body}</eCitation>')


FORMATS: dict[str, tuple[str, Callable[[Path, Texts], None]]] = {
    "CSV": (".csv", partial(_delimited, ",")),
    "gzipped TSV": (".tsv.gz", partial(_delimited, "\t")),
    "a workbook": (".xlsx", _workbook),
    "JSON": (".json", _json),
    "JSON Lines": (".jsonl", _json_lines),
    "Parquet": (".parquet", _parquet),
    "FHIR": (".ndjson", partial(_json_lines, records=_resources)),
    "HL7": (".hl7", _hl7),
    "a folder of text files": ("", _folder),
    "a zip of Open-i XML": (".zip", _openi_archive),
}


def export(stem: Path, texts: Texts, kind: str = "CSV") -> Path:
    ending, write = FORMATS[kind]
    path = stem.with_name(stem.name + ending)
    write(path, texts)
    return path


def time_clinnlp(command: str, source: Path, *options: str | Path, output: str = "out.csv") -> Timing:
    """It raises if a report fails, because the exit status is then 3."""
    return time_command("-m", "spacy_clinnlp", command, source, "-o", source.with_name(output), *options)
