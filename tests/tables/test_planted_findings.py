"""A grave finding, planted beside a normal report in every place that each format has, is never lost."""

import io
import json
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pypdf.annotations import FreeText

from spacy_clinnlp.errors import InputError
from tests.tables.makers import (
    RELATIONS,
    SCAN,
    WORD_NAMESPACE,
    attached,
    bundle,
    cda,
    csv_of,
    diagnostic,
    dicom,
    encoded,
    item,
    message,
    ndjson,
    obr,
    observation,
    obx,
    parse_xml,
    pdf,
    rtf,
    run_of,
    shown,
    txa,
    with_part,
    word,
)

NORMAL = ["The lungs are clear.", "No acute abnormality.", "The heart is normal in size. No effusion."]
GRAVE = ["Large right pneumothorax", "Acute pulmonary embolism", "Free air under the diaphragm"]


def hl7_places(normal, grave):
    first, (start, end) = obx(normal), (grave[:9], grave[9:])
    beside = {
        **{kind: obx(grave, kind=kind) for kind in ("TX", "FT", "ST", "", "IS")},
        **{kind: obx(f"J93^{grave}^I10", "&IMP", kind) for kind in ("CE", "CWE", "CNE", "CF")},
        "other code": obx(f"^^^J93^{grave}^I10", "&IMP", "CWE"),
        "original text": obx(f"1^Other^L^^^^^^{grave}", "&IMP", "CWE"),
        "second code": obx(f"1^Normal~2^{grave}", "&IMP", "CE"),
        "name": obx("Present", f"2^{grave}", "ST"),
        "name as code": obx("Yes", grave, "ST"),
        "name of a code": obx("Y", f"2^{grave}", "ID"),
        "name in the impression": obx("Present.", f"2&IMP^{grave}", "ST"),
        "name of a number": obx("40", f"2^{grave}", "NM", unit="%"),
        "name of a comparison": obx(">^40", f"2^{grave}", "SN", unit="%"),
        "repetition": obx(f"~{grave}"),
        "component": obx(f"Lungs^{grave}"),
        "hex": obx(f"\\X{grave.encode().hex()}\\"),
        "ED as ASCII": obx(f"^TEXT^plain^A^{grave}", kind="ED"),
        "ED as hex": obx(f"^TEXT^plain^Hex^{grave.encode().hex()}", kind="ED"),
        "ED repeated": obx(f"^TEXT^^Base64^{encoded(normal)}~^TEXT^^Base64^{encoded(grave)}", kind="ED"),
        "ED in chunks": "\r".join(obx(f"^TEXT^^Base64^{encoded(part)}", kind="ED") for part in (start, end)),
        "escaped RTF": obx(rtf(grave).replace("\\", "\\E\\"), "&ADT", "FT"),
        "note": f"NTE|1||{grave}",
        "note after a specimen": f"SPM|1\rNTE|1||~{grave}",
        "site's segment": f"ZAD|1|{grave}",
        "ADD": f"OBX|2|TX|&GDT||{start}\rADD|{end}||||||F",
    }
    yield from ((name, message(obr(), first, segment)) for name, segment in beside.items())
    yield "patient's note", message(f"NTE|1||{grave}", obr(), first)
    yield "order's note", message("ORC|RE", f"NTE|1||{grave}", obr(), first)
    yield "document", message(obr(), txa(), first, obx(grave), kind="MDM^T02")
    yield "DSC", message(obr(), first, "DSC|K") + message(obx(grave), continues="K")
    cut = message(obr(), f"OBX|1|TX|&GDT||{normal} {start}", "ADD", "DSC|K")
    yield "ADD after DSC", cut + message(f"ADD|{end}||||||F", continues="K")


def fhir_places(normal, grave):
    concept, result = {"coding": [{"code": "1", "display": grave}]}, [{"reference": "Observation/o"}]
    fields = {
        "conclusion": {"conclusion": grave},
        "conclusionCode": {"conclusionCode": [concept]},
        "codedDiagnosis": {"codedDiagnosis": [{"text": grave}]},
        "note": {"note": [{"text": f"**{grave}**"}]},
        "media": {"media": [{"comment": grave}]},
        "extension": {"extension": [{"url": "addendum", "valueString": f"{grave}."}]},
        "narrative": {"text": {"status": "additional", "div": f"<div>{grave}</div>"}},
        "generated narrative": {"text": {"status": "generated", "div": f"<div>{grave}</div>"}},
        "contained": {"contained": [observation(valueString=grave)]},
        "display": {"result": [{"reference": "Observation/elsewhere", "display": grave}]},
    }
    yield from ((name, bundle(diagnostic(attached(normal), **field))) for name, field in fields.items())
    observations = {
        "string": observation(valueString=grave),
        "concept": observation(valueCodeableConcept=concept),
        "boolean": observation(grave, valueBoolean=True),
        "quantity": observation(grave, valueQuantity={"value": 40, "unit": "%"}),
        "code alone": observation(grave),
        "component": observation(component=[{"code": concept, "valueString": "Present"}]),
        "interpretation": observation(interpretation=[{"text": grave}]),
        "note": observation(note=[{"text": grave}]),
        "comment": observation(comment=grave),
        "attachment": observation(valueAttachment=attached(grave)),
    }
    report = diagnostic(conclusion=normal, result=result)
    for name, each in observations.items():
        yield f"observation's {name}", bundle(report, each)
    yield "later line", ndjson(report, observations["string"])
    panel = observation("Panel", hasMember=[{"reference": "https://a.example/Observation/m/_history/2"}])
    yield "member", bundle(report, panel, observation(id="m", valueString=grave))
    binary = {"resourceType": "Binary", "id": "b", **attached(grave)}
    yield "binary", ndjson(diagnostic(attached(normal), {"url": "Binary/b"}), binary)
    composition = {
        "resourceType": "Composition",
        "id": "c",
        "section": [{"section": [{"text": {"div": grave}}]}],
    }
    yield (
        "composition",
        bundle(diagnostic(conclusion=normal, composition={"reference": "Composition/c"}), composition),
    )
    contents = [{"attachment": attached(text)} for text in (normal, grave)]
    yield "document", bundle({"resourceType": "DocumentReference", "status": "current", "content": contents})


def html_places(normal, grave):
    for place in [
        "<h2>{}</h2>", "<title>{}</title>", "<ul><li>No mass<li>{}</ul>", "<dl><dt>Lungs<dd>{}</dl>",
        "<table><tr><td>{}<td>Yes<tr><td>Mass<td>No</table>", "<table><caption>{}</caption></table>",
        "<table><tr><th>Finding<th>Right<th>Left<tr><td>{}<td>No<td>Yes</table>",
        "<table><tr><th>Mass<th>{}<tr><td>No<td>Yes</table>",
        "<table><tr><th>{}<th>Note<tr><td><td>-</table>",
        "<table><tr><th>Indication<th>Findings<tr><td>Cough<td>{}</table>",
        "<table><tr><th>History<th>Result<tr><td>Cough<td>{}</table>",
        "<table><tr><td>Findings<td>Indication<tr><td>{}<td>Cough</table>",
        "<table><tr><th>Indication<th>Left<th>Right<tr><td>Cough<td>Clear<td>{}</table>",
        "<table><tr><td>Indication<td>Cough<tr><td>Result<td>{}</table>",
        "<table><tr><td>Indication<td>Cough</table><p>{}",
        "<table><tr><td>History<td>Cough<td>Findings<td>{}</table>",
        "<table><tr><td>Exam<td>Follow-up<tr><td>Findings<td>{}</table>",
        "<table>{}<tr><td>Mass<td>No</table>", "<del>No</del> <ins>{}</ins>", "<span hidden>No</span> {}",
        '<span style="text-decoration: line-through">No</span> {}', '<div style="display:none">{}</div>',
        '<style>.x {{text-decoration:line-through}}</style><span class="x">No</span> {}', "<{}>",
        "<pre>{}</pre>",
        '<input value="{}">', "<textarea>{}</textarea>", "<select><option>No<option selected>{}</select>",
        "<details><summary>More</summary>{}</details>", "<![CDATA[{}]]>", '<img alt="{}">',
    ]:  # fmt: skip
        yield place, f"<html><body><p>{normal}</p>{place.format(grave)}</body></html>"


def markdown_places(normal, grave):
    for place in [
        "## {}",
        "* No mass\n* {}",
        "~~No~~ **{}**",
        "|Finding|Result|\n|-|-|\n|{}|Yes|",
        "|A|B|\n|-|-|\n|a|b|{}|",
    ]:
        yield place, f"## Findings\n{normal}\n\n{place.format(grave)}"
    yield "HL7's line ends", f"**Findings**~{normal} ~~{grave}~~ Signed"


def rtf_places(normal, grave):
    for place in [
        r"{\header @}", r"{\footer @}", r"{\footnote @}", r"{\*\annotation @}", r"{\v @}", r"{\v No }@",
        r"{\shp{\*\shpinst{\sp{\sn a}{\sv 1}}{\shptxt @}}}", r"{\strike No }@", r"\strike No \strike0 @",
        r"{\deleted No }{\revised @}", r"\striked1 No \plain @", r"{\field{\*\fldinst REF a}{\fldrslt @}}",
        r"\intbl @\cell Yes\cell\row\intbl Mass\cell No\cell\row", r"{\pict\bin2 }}}@", r"}{\rtf1 @",
        "} @ {\\rtf1",
        r"\intbl @\nestcell Yes\nestcell{\*\nesttableprops\nestrow}\cell\row",
    ]:  # fmt: skip
        yield place, rtf(rf"{normal}\par " + place.replace("@", grave))


def word_places(normal, grave):
    run = run_of(grave)
    box = f"<w:txbxContent><w:p>{run}</w:p></w:txbxContent>"
    choices = f'<w:result w:val="1"/><w:listEntry w:val="No"/><w:listEntry w:val="{grave}"/>'
    paragraphs = {
        "insertion": f"<w:del><w:r><w:delText>No </w:delText></w:r></w:del><w:ins>{run}</w:ins>",
        "move": f"<w:moveFrom>{run_of('No ')}</w:moveFrom><w:moveTo>{run}</w:moveTo>",
        **{name: run_of("No ", f"<w:{name}/>") + run for name in ("strike", "dstrike", "vanish")},
        "not struck": run_of(grave, '<w:strike w:val="0"/>'),
        **{name: f"<w:{name}>{run}</w:{name}>" for name in ("hyperlink", "smartTag", "fldSimple")},
        "control": f"<w:sdt><w:sdtContent>{run}</w:sdtContent></w:sdt>",
        "text box": f"{run_of('No ')}<w:r><w:pict>{box}</w:pict></w:r>{run_of('mass.')}",
        "list": f"<w:r><w:fldChar><w:ffData><w:ddList>{choices}</w:ddList></w:ffData></w:fldChar></w:r>",
    }
    yield from ((name, word(normal, f"<w:p>{content}</w:p>")) for name, content in paragraphs.items())

    def add_table(document):
        inner = document.add_table(1, 1).cell(0, 0).add_table(1, 2)
        inner.cell(0, 0).text, inner.cell(0, 1).text = grave, "Yes"

    def add_chunk(document):
        key = with_part("aFChunk", f"<p>{grave}</p>", "text/html")(document)
        document.element.body.insert(
            1, parse_xml(f'<w:altChunk {WORD_NAMESPACE} xmlns:r="{RELATIONS}" r:id="{key}"/>')
        )

    changes = {
        "header": lambda document: document.sections[0].header.add_paragraph(grave),
        "footer": lambda document: document.sections[0].first_page_footer.add_paragraph(grave),
        "comment": lambda document: document.add_comment(document.paragraphs[0].runs, grave),
        **{
            kind: with_part(kind, f"<w:{kind} {WORD_NAMESPACE}><w:p>{run}</w:p></w:{kind}>")
            for kind in ("footnotes", "endnotes")
        },
        "table": add_table,
        "chunk": add_chunk,
    }
    yield from ((name, word(normal, change=change)) for name, change in changes.items())


def pdf_places(normal, grave):
    yield "page", pdf(shown(normal), "", shown(grave))
    rows = shown("Mass", y=650) + shown("No", 350, 650) + shown(grave, y=630) + shown("Yes", 350, 630)
    yield "table", pdf(shown(normal) + rows)
    headings = shown("Indication", y=650) + shown("Findings", 350, 650)
    cells = shown("Cough and", y=630) + shown("fever", y=616) + shown(grave, 350, 630)
    yield "columns of sections", pdf(shown(normal) + headings + cells)
    yield "sideways", pdf(f"{shown(normal)}q 0 1 -1 0 600 0 cm {shown(grave, y=100)} Q")
    yield (
        "comment",
        pdf(
            shown(normal), change=lambda made: made.add_annotation(0, FreeText(text=grave, rect=(0, 0, 9, 9)))
        ),
    )


def dicom_places(normal, grave):
    first = item("Findings", item("Finding", text=normal))
    yield "text", dicom(first, item("Impressions", item("Impression", text=grave)))
    yield "code", dicom(first, item("Finding", item("Calcified", code="No"), code=grave))
    yield "name", dicom(first, item(grave, code="Present"))
    yield "number", dicom(first, item(grave, millimetres=40))
    yield "inferred from", dicom(item("Finding", item("Finding", text=grave), text=normal))
    yield "wrapped", dicom(first, EncapsulatedDocument=pdf(shown(grave)))


def cda_places(normal, grave):
    for place in [
        "<title>{}</title>", "<text><list><item>No mass</item><item>{}</item></list></text>",
        '<text><content revised="delete">No</content> <content revised="insert">{}</content></text>',
        "<text><table><tbody><tr><td>{}</td><td>Yes</td></tr></tbody></table></text>",
        "<text>No<footnote>{}</footnote></text>", "<component><section><text>{}</text></section></component>",
        '<text>Clear.</text><entry><observation><value code="1" displayName="{}"/></observation></entry>',
        '<entry><act><observation><code displayName="{}"/><value value="true"/></observation></act></entry>',
    ]:  # fmt: skip
        yield place, cda(f"<text>{normal}</text>", place.format(grave))
    body = f'<text mediaType="text/plain" representation="B64">{encoded(f"{normal} {grave}")}</text>'
    yield "body", cda(body=f"<nonXMLBody>{body}</nonXMLBody>")


DOCUMENTS = {
    "html": html_places, "md": markdown_places, "rtf": rtf_places, "docx": word_places, "pdf": pdf_places,
    "dcm": dicom_places, "xml": cda_places,
}  # fmt: skip


def parquet_of(content):
    stream = io.BytesIO()
    pq.write_table(pa.table({"report": [content]}), stream)
    return stream.getvalue()


def carriers(content):
    """A document as it comes inside a cell or a message."""
    is_text = isinstance(content, str)
    yield "a.csv", csv_of(content if is_text else encoded(content))
    yield (
        "a.jsonl",
        json.dumps({"text": content if is_text else f"data:application/x;base64,{encoded(content)}"}),
    )
    yield "a.parquet", parquet_of(content)
    yield "a.hl7", message(obr(), obx(f"^AP^Octet-stream^Base64^{encoded(content)}", kind="ED"))
    yield "a.json", bundle(diagnostic(attached(content, "application/octet-stream")))


@pytest.mark.parametrize(("ending", "places"), {"hl7": hl7_places, "json": fhir_places, **DOCUMENTS}.items())
def test_a_finding_is_read_wherever_it_stands(read, nlp, ending, places):
    rng = random.Random(ending)
    for normal, grave in zip(rng.sample(NORMAL, 2), rng.sample(GRAVE, 2), strict=True):
        assert nlp(normal)._.is_abnormal is False
        for place, content in places(normal, grave):
            files = [(f"a.{ending}", content)]
            files += [rng.choice(list(carriers(content)))] if ending in DOCUMENTS else []
            for name, file in files:
                (report,) = read(name, file)
                assert grave.lower() in report.text.lower(), (place, name, report.error)
                assert nlp(report.text)._.is_abnormal, (place, name, report.text)


def unreadable_places(normal, grave):
    first = obx(normal)
    for fields in range(1, 12):
        yield "a.hl7", message(obr(), obx(f"{normal}{'|' * fields}{grave}"))
    for segments in [
        [f"OBX|1|TX|&GDT||{normal}", f"PTX|{grave}||||||F"], [first, grave], [grave, first], [first, "DSC|K"],
        [f"NTE|1||{normal}|{grave}", first], [first, obx("J93.0", "&IMP", "CE")],
        [first, obx("http://a.example/1^^AP^PDF", kind="RP")],
        [first, obx("^IM^JPEG^Base64^/9j/4A==", kind="ED")],
    ]:  # fmt: skip
        yield "a.hl7", message(obr(), *segments)
    yield "a.hl7", message(obr(), first, continues="K")
    yield "a.json", bundle(diagnostic(attached(normal), {"url": "https://a.example/1.pdf"}))
    yield "a.json", bundle(diagnostic(attached(normal), attached(pdf(SCAN), "application/pdf")))
    yield "a.json", bundle(diagnostic(conclusion=normal, result=[{"reference": "Observation/elsewhere"}]))
    yield "a.json", bundle(diagnostic(attached(normal), conclusionCode=[{"coding": [{"code": "36118008"}]}]))
    yield "a.pdf", pdf(shown(normal), SCAN + shown("Page 2 of 2"))
    yield "a.pdf", pdf(shown(f"No {grave}") + "72 703.5 15 0.6 re f")
    yield "a.pdf", pdf(shown(f"There is ) Tj (no) Tj ( {grave}") + "118 703.5 m 131 703.5 l S")
    yield "a.rtf", rtf(f"{normal} {grave}")[:-20]
    yield "a.dcm", dicom(item("Finding", text=f"{normal} {grave}"))[:-40]
    yield "a.html", f"<p>{normal}</p><!-- <p>{grave}</p>"
    yield "a.html", f'<p>{normal}</p><iframe src="https://a.example/addendum"></iframe>'
    yield "a.csv", f"id,findings,final_read\n1,{normal},{grave}\n"
    yield "a.csv", "id,report,extra\n" + f"1,{normal},\n" * 250 + f"2,{normal},{grave}\n"


@pytest.mark.parametrize("grave", GRAVE)
def test_a_finding_that_cannot_be_read_fails_its_report(read, grave):
    for name, content in unreadable_places(NORMAL[0], grave):
        try:
            report = read(name, content)[-1]
            assert report.failed, content
            reason = report.error
        except InputError as error:
            reason = str(error)
            assert name == "a.csv"
        assert grave not in reason
