import html
import re
import textwrap

import pytest

from spacy_clinnlp.layout import plain_text

REPORT = """EXAM: CT chest
CLINICAL HISTORY: Pneumonia
FINDINGS:
Lungs: There is no visible pneumothorax, focal alveolar consolidation or ground-glass opacity. \
A left upper lobe nodule measures 12 mm, and Murphy's sign is negative. No other nodule > 4 mm.
Pleura: No convincing radiographic evidence of a large or loculated pleural effusion
IMPRESSION:
1. Lung nodule
2. No acute displaced rib fracture or mediastinal lymphadenopathy."""
HEADING = re.compile(r"^([A-Za-z ]+:)", re.MULTILINE)


def wrapped(width, line_end="\n"):
    lines = (line for paragraph in REPORT.splitlines() for line in textwrap.wrap(paragraph, width))
    return line_end.join(lines)


LAYOUTS = {
    **{f"wrapped at {width}": wrapped(width) for width in (20, 27, 33, 40, 56, 72)},
    "double-spaced": REPORT.replace("\n", "\n\n"),
    "wrapped, double-spaced, CRLF": wrapped(40, "\r\n\r\n"),
    "CR": REPORT.replace("\n", "\r"),
    "escaped line ends": REPORT.replace("\n", "\\n"),
    "breaks": html.escape(REPORT).replace("\n", "<br/>\n").replace("no visible", "no&nbsp;visible"),
    "paragraphs": "<html><style>p {color: red}</style><body>"
    + "".join(
        f'<p class="x">{line}</p>' for line in HEADING.sub(r"<b>\1</b>", html.escape(REPORT)).split("\n")
    ),
    "Markdown": HEADING.sub(r"**\1**", REPORT).replace("no visible", "*no* visible"),
    "glued": re.sub(r"\n(?=[A-Z ]+:)", "", REPORT),
}


def reading(doc):
    nodule = next(span for span in doc.spans["findings"] if "nodule" in span.label_)
    return doc._.labels, doc._.is_abnormal, nodule._.size_mm, [span.label_ for span in doc.spans["sections"]]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout_changes_nothing(nlp, layout):
    doc = nlp(LAYOUTS[layout])
    assert doc.text == LAYOUTS[layout]
    assert reading(doc) == reading(nlp(REPORT))
    assert doc._.labels["pneumothorax"] == "absent"


@pytest.mark.parametrize("text", ["<li>no effusion</li><li>pneumothorax</li>", "No effusion<br>Pneumothorax"])
def test_markup_parts_statements(nlp, text):
    assert nlp(text)._.labels["pneumothorax"] == "present"


@pytest.mark.parametrize(
    "text", ["Nodules <5 mm and >3 mm", "2*3*4 cm", "T1 <a few mm> & T2", "Seen by ___."]
)
def test_what_only_looks_like_markup_stays(text):
    assert plain_text(text) == text


def test_an_identifier_inside_a_tag_is_masked(nlp):
    doc = nlp('<p>No effusion.</p><a href="mailto:ada.quill@example.org">Reply</a><!-- MRN: 48213377 -->')
    assert "quill" not in doc._.redacted
    assert "48213377" not in doc._.redacted
