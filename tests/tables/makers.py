"""Small files of each format, made as its standard describes. The patients are invented."""

import base64
import io
import json
import zipfile
from xml.sax.saxutils import escape

import docx
import pydicom
from docx.oxml import parse_xml
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, NumberObject, StreamObject

WORD_NAMESPACE = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def encoded(content):
    return base64.b64encode(content.encode() if isinstance(content, str) else content).decode()


def obx(value, code="&GDT", kind="TX", status="F", unit="", flag=""):
    return f"OBX|1|{kind}|{code}||{value}|{unit}||{flag}|||{status}"


def obr(status="F"):
    return "OBR|1||ACC42|71046^XR CHEST" + "|" * 21 + status


def txa(completion="AU", availability="AV"):
    return f"TXA|1|DI|TX{'|' * 14}{completion}||{availability}"


def message(*segments, kind="ORU^R01", continues="", charset=""):
    header = f"MSH|^~\\&|RIS||||20240301||{kind}|M1|P|2.5||{continues}||||{charset}"
    return "\r".join([header, *([] if continues else ["PID|1||778899^^^H||LONG^HOPE"]), *segments, ""])


def attached(content, media_type="text/plain"):
    return {"contentType": media_type, "data": encoded(content)}


def diagnostic(*forms, **fields):
    return {"resourceType": "DiagnosticReport", "status": "final", "presentedForm": list(forms), **fields}


def observation(name="Impression", **fields):
    return {"resourceType": "Observation", "id": "o", "status": "final", "code": {"text": name}, **fields}


def bundle(*resources):
    return json.dumps(
        {"resourceType": "Bundle", "entry": [{"resource": each} for each in resources]}, indent=1
    )


def ndjson(*resources):
    return "".join(f"{json.dumps(resource)}\n" for resource in resources)


def rtf(markup):
    return (
        r"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset238 Arial CE;}}" + markup + "}"
    )


def saved(document):
    stream = io.BytesIO()
    (getattr(document, "save", None) or document.write)(stream)
    return stream.getvalue()


def run_of(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def word(*blocks, change=None):
    """A .docx whose body has these paragraphs, each as text or as XML."""
    document = docx.Document()
    for block in blocks:
        block = block if block.startswith("<") else f"<w:p>{run_of(block)}</w:p>"
        document.element.body.insert(-1, parse_xml(f"<w:body {WORD_NAMESPACE}>{block}</w:body>")[0])
    if change:
        change(document)
    return saved(document)


def with_part(kind, content, media_type="application/xml"):
    """A change that adds a part, such as the footnotes, to a .docx. It returns the part's id."""

    def change(document):
        part = docx.opc.part.Part(docx.opc.packuri.PackURI(f"/word/{kind}.xml"), media_type, content.encode())
        return document.part.relate_to(part, f"{RELATIONS}/{kind}")

    return change


def repacked(content, change):
    """A zip file with `change(name, content)` in place of each member."""
    stream = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(content)) as old,
        zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return stream.getvalue()


def shown(text, x=72, y=700):
    """The drawing of a line of text on a PDF's page."""
    return f"BT /F 12 Tf {x} {y} Td ({text}) Tj ET\n"


SCAN = "q 612 0 0 792 0 0 cm /Im Do Q\n"


def pdf(*pages, change=None):
    def dictionary(kind=DictionaryObject, **entries):
        made = kind()
        for key, value in entries.items():
            value = NumberObject(value) if isinstance(value, int) else value
            made[NameObject(f"/{key}")] = NameObject(value) if isinstance(value, str) else value
        return made

    writer = PdfWriter()
    for drawing in pages:
        page = writer.add_blank_page(612, 792)
        font = dictionary(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica")
        image = dictionary(StreamObject, Subtype="/Image", Width=1, Height=1, BitsPerComponent=8)
        image.set_data(b"\0")
        page[NameObject("/Resources")] = dictionary(
            Font=dictionary(F=font), XObject=dictionary(Im=writer._add_object(image))
        )
        contents = StreamObject()
        contents.set_data(drawing.encode())
        page.replace_contents(contents)
    if change:
        change(writer)
    return saved(writer)


def dataset(**values):
    made = pydicom.Dataset()
    made.update(values)
    return made


def concept(meaning, code="1"):
    return [dataset(CodeValue=code, CodingSchemeDesignator="99X", CodeMeaning=meaning)]


def item(name, *children, text=None, code=None, millimetres=None):
    """A content item of a DICOM structured report."""
    value = {"ValueType": "CONTAINER"}
    if text:
        value = {"ValueType": "TEXT", "TextValue": text}
    elif code:
        value = {"ValueType": "CODE", "ConceptCodeSequence": concept(code)}
    elif millimetres:
        measured = dataset(NumericValue=millimetres, MeasurementUnitsCodeSequence=concept("millimeter", "mm"))
        value = {"ValueType": "NUM", "MeasuredValueSequence": [measured]}
    return dataset(ConceptNameCodeSequence=concept(name), ContentSequence=list(children), **value)


def dicom(*items, **values):
    content = {"ValueType": "CONTAINER", "ContentSequence": list(items)} if items else {}
    report = dataset(
        SOPClassUID=pydicom.uid.ComprehensiveSRStorage, SOPInstanceUID="1.2.3", **content, **values
    )
    stream = io.BytesIO()
    report.file_meta = pydicom.dataset.FileMetaDataset(
        dataset(TransferSyntaxUID=pydicom.uid.ExplicitVRLittleEndian)
    )
    report.save_as(stream, enforce_file_format=True)
    return stream.getvalue()


def cda(*sections, header="", body=""):
    parts = "".join(f"<component><section>{section}</section></component>" for section in sections)
    body = body or f"<structuredBody>{parts}</structuredBody>"
    return (
        f'<ClinicalDocument xmlns="urn:hl7-org:v3">{header}<component>{body}</component></ClinicalDocument>'
    )


def csv_of(cell):
    return 'id,report\n1,"' + cell.replace('"', '""') + '"\n'
