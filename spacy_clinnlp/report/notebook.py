"""One Doc in a notebook, drawn as on the review page."""

from spacy.tokens import Doc

from spacy_clinnlp.report.frame import read_assets, render_fragment
from spacy_clinnlp.report.review.summary import summarize
from spacy_clinnlp.storing.detach import detached


class Rendering:
    """HTML that a notebook displays. It holds no script, and its style touches no other cell."""

    def __init__(self, html: str) -> None:
        self.html = html

    def _repr_html_(self) -> str:
        return self.html


def show(doc: Doc, *, audit_redaction: bool = False) -> Rendering:
    """Draw a Doc's sections, findings, cues, verdict and evidence.

    The text is redacted, so a Doc that clinnlp_redact has not read raises `InputError`. With
    `audit_redaction` it is shown as written, and a saved notebook then holds its identifiers.

    >>> import spacy
    >>> doc = spacy.load("spacy_clinnlp")("Small left pneumothorax. Called 617-555-0142.")
    >>> html = show(doc).html
    >>> "pneumothorax" in html, "0142" in html
    (True, False)
    """
    report = summarize(detached(doc), audit=audit_redaction)
    style = read_assets(["review/report.css"])
    return Rendering(
        render_fragment("review/notebook.html", report=report, audit=audit_redaction, style=style)
    )
