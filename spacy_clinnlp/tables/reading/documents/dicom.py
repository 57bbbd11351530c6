"""A DICOM structured report, or a PDF or CDA document that DICOM wraps, through pydicom."""

import io
import warnings
from collections.abc import Callable, Iterable, Iterator

import pydicom
from pydicom import Dataset
from pydicom.dataelem import RawDataElement

from spacy_clinnlp.tables.reading import identifiers
from spacy_clinnlp.tables.reading.documents import layout
from spacy_clinnlp.tables.reading.documents.content import (
    Document,
    NoReport,
    Unreadable,
    coded_words,
    statement,
)

_UNDEFINED_LENGTH = 0xFFFFFFFF
_DEFLATED = b"1.2.840.10008.1.2.1.99"
_NUMBERS = frozenset([
    "PatientID", "OtherPatientIDs", "AccessionNumber", "PatientBirthDate", "PatientTelephoneNumbers",
    "AdmissionID", "StudyID", "MedicalRecordLocator", "ReferringPhysicianTelephoneNumbers",
    "PersonTelephoneNumbers",
])  # fmt: skip
_ADDRESSES = frozenset(["PatientAddress", "PersonAddress", "ReferringPhysicianAddress", "InstitutionAddress"])
# DICOM's codes for the language, and for who or what observed whom: these describe the record itself.
_ABOUT_THE_RECORD = frozenset(map(str, [*range(121005, 121037), 121046, 121049, 112039, 112040]))
_ADJECTIVES = ("laterality", "finding site", "severity")
_ANSWERS = ("presence", "certainty of finding", "finding presence")

# Its warnings quote values.
warnings.filterwarnings("ignore", module="pydicom")


def read(content: bytes, read_embedded: Callable[[bytes, str], Document]) -> Document:
    # pydicom would inflate it with no limit.
    if _DEFLATED in content[:1024]:
        raise Unreadable("the DICOM file is deflated; convert it to an uncompressed transfer syntax")
    report = pydicom.dcmread(io.BytesIO(content), stop_before_pixels=True)
    if _is_cut_short(report):
        raise Unreadable("the DICOM file is cut short")
    known = list(_identifiers(report))
    texts = list(_lines(report.get("ContentSequence", ())))
    if "EncapsulatedDocument" in report:
        inner = read_embedded(report.EncapsulatedDocument, report.get("MIMETypeOfEncapsulatedDocument", ""))
        texts.append(inner.text)
        known += inner.identifiers
    elif "ValueType" not in report:
        raise NoReport("the DICOM file is an image, and holds no report")
    return Document(
        layout.tidy("\n".join(texts)),
        known,
        patient_id=str(report.get("PatientID") or ""),
        accession=str(report.get("AccessionNumber") or ""),
        date=str(report.get("StudyDate") or report.get("ContentDate") or ""),
        status=_status(report),
    )


def _is_cut_short(report: Dataset) -> bool:
    """pydicom gives what there is of a value whose end is missing. Only one that is still unread shows it."""
    raw = [element for element in report.values() if isinstance(element, RawDataElement)]
    return any(len(element.value or b"") < element.length < _UNDEFINED_LENGTH for element in raw)


def _status(report: Dataset) -> str:
    if report.get("CompletionFlag") == "PARTIAL":
        return "partial"
    if flag := report.get("PreliminaryFlag"):
        return "final" if flag == "FINAL" else "preliminary"
    return "final" if report.get("VerificationFlag") == "VERIFIED" else "unknown"


def _identifiers(report: Dataset) -> Iterator[str]:
    for element in report.iterall():
        if element.VR == "PN" or element.keyword in _NUMBERS or element.keyword in _ADDRESSES:
            for value in map(str, element.value if element.VM > 1 else [element.value or ""]):
                if element.VR == "PN":
                    yield from identifiers.person(*value.replace("=", "^").split("^"))
                else:
                    yield from (identifiers.number if element.keyword in _NUMBERS else identifiers.address)(
                        value
                    )


def _lines(items: Iterable[Dataset]) -> Iterator[str]:
    for item in items:
        if _code(item, "ConceptNameCodeSequence").get("CodeValue") in _ABOUT_THE_RECORD:
            continue
        name, value, children = _name(item), _value(item), list(item.get("ContentSequence", ()))
        if item.get("ValueType") == "CONTAINER":
            yield f"\n{layout.heading(name)}"
        elif value:
            # "Finding: Nodule" with "Laterality: Left" under it is one statement.
            remarks = [_value(child) for child in children if _name(child).lower() in _ADJECTIVES]
            answers = [_value(child) for child in children if _name(child).lower() in _ANSWERS]
            value += f" ({', '.join(remarks)})" if remarks else ""
            yield statement("" if name.lower() == "finding" else name, ": ".join([value, *answers]))
            for child in children:
                is_used = _name(child).lower() in (*_ADJECTIVES, *_ANSWERS)
                yield from _lines(child.get("ContentSequence", ()) if is_used else [child])
            continue
        yield from _lines(children)


def _code(item: Dataset, keyword: str) -> Dataset:
    return next(iter(item.get(keyword) or ()), Dataset())


def _name(item: Dataset) -> str:
    return str(_code(item, "ConceptNameCodeSequence").get("CodeMeaning") or "")


def _value(item: Dataset) -> str:
    """Images, coordinates, dates and names are no statements."""
    match item.get("ValueType"):
        case "TEXT":
            return str(item.get("TextValue") or "").strip()
        case "CODE":
            code = _code(item, "ConceptCodeSequence")
            return coded_words(str(code.get("CodeValue") or ""), str(code.get("CodeMeaning") or ""))
        case "NUM":
            measured = _code(item, "MeasuredValueSequence")
            unit = str(_code(measured, "MeasurementUnitsCodeSequence").get("CodeValue") or "")
            return f"{measured.get('NumericValue', '')} {'' if unit == '1' else unit}".strip()
        case "TABLE":
            raise Unreadable("the DICOM report has a table of values, which cannot be read")
    return ""
