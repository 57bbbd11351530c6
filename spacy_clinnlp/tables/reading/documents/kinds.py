"""Which kind of document some bytes or a cell hold. Content decides, since senders often mislabel it."""

import io
import re
from functools import partial

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.reading.documents import html, markdown
from spacy_clinnlp.tables.reading.documents.content import Document, Unreadable, decoded_base64
from spacy_clinnlp.tables.reading.sources import Source, open_text
from spacy_clinnlp.tables.records import MAX_RECORD_LENGTH, Notify, say_nothing

MAX_DOCUMENT_BYTES = 50 * 2**20

_MAX_NESTING = 3
_CHARSET = re.compile(r"""(?:charset|encoding)=["']?([\w-]+)""", re.IGNORECASE)
_NO_TEXT_TYPE = re.compile(r"(?:image|audio|video)/")
_PICTURE = re.compile(rb"\xff\xd8\xff|\x89PNG|GIF8|II\*\0|MM\0\*")
_CDA = re.compile(r"<(?:\w+:)?ClinicalDocument\b")
# "%PDF", "{\rtf", a zip file, "<html", "<!DOC", "<?xml" and the zeros that begin DICOM, in base64.
_BASE64 = re.compile(r"(?:data:[\w/+.;=-]{1,100};base64,|(?=JVBER|e1xydG|UEsDB|PGh0bW|PCFET0|PD94bW|A{170}))")
# A database dump doubles its backslashes, and HL7 escapes them.
_RTF = re.compile(r"\{(\\|\\\\|\\E\\)rtf")
_ENTITY = re.compile(r"&(?:nbsp|lt|gt|amp|quot|#\d{2,4}|#x[\dA-Fa-f]{2,4});")


def binary_kind(content: bytes) -> str:
    if b"%PDF-" in content[:1024]:
        return "PDF"
    if content[128:132] == b"DICM":
        return "DICOM"
    return "Word" if content.startswith(b"PK\3\4") else ""


def read_document(
    content: bytes, media_type: str = "", notify: Notify = say_nothing, depth: int = 0
) -> Document:
    """The text of a file or an attachment. Raises `Unreadable` unless all of it can be read."""
    if len(content) > MAX_DOCUMENT_BYTES:
        raise Unreadable(f"the document is larger than {MAX_DOCUMENT_BYTES // 2**20} MB")
    if depth > _MAX_NESTING:
        raise Unreadable(f"documents are nested more than {_MAX_NESTING} deep")
    if kind := binary_kind(content):
        return _read_binary(content, kind, notify, depth)
    if _PICTURE.match(content) or _NO_TEXT_TYPE.match(media_type):
        raise Unreadable("part of the report is a picture or a recording")
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise Unreadable("the document has a password or Word's old format; save it as .docx")
    if "pdf" in media_type or "wordprocessingml" in media_type or "rfc822" in media_type:
        raise Unreadable("the document is damaged, or is not of the type that it claims")
    # RTF names its own code page, and writes few characters without it.
    is_rtf = content.lstrip().startswith(b"{\\rtf")
    text = (
        _decoded(content, media_type, notify)
        if not (is_rtf and b"\\bin" in content)
        else content.decode("latin-1")
    )
    if text.rstrip("\0").count("\0") > 2 + len(text) // 1000 and not is_rtf:
        raise Unreadable("the file is not plain text, nor a kind of document that clinnlp reads")
    if "html" in media_type and not is_rtf and not _CDA.search(text):
        return Document(html.html_text(text))
    text = text if is_rtf else text.replace("\0", " ")
    if "markdown" in media_type:
        text = markdown.markdown_text(text)
    return read_text(text, depth)


def read_text(text: str, depth: int = 0) -> Document:
    """A cell or a field, which is plain text unless it holds a document.

    >>> read_text("Nodules <5 mm.<br>No effusion.").text, read_text("Nodules <5 mm, see <NAME>.").text
    ('Nodules <5 mm.\\nNo effusion.', 'Nodules <5 mm, see <NAME>.')
    """
    if len(text) > MAX_RECORD_LENGTH:
        raise Unreadable(f"the document is longer than {MAX_RECORD_LENGTH:,} characters")
    if text.startswith(("%PDF-", "PK\3\4")) or text[128:132] == "DICM":
        return read_document(text.encode(errors="surrogateescape"), depth=depth + 1)
    if encoded := _BASE64.match(text):
        return read_document(decoded_base64(text[encoded.end() :]), encoded[0][5:], depth=depth + 1)
    if "{\\" in text and (rtf_start := _RTF.search(text)):
        from spacy_clinnlp.tables.reading.documents import rtf

        return Document(rtf.rtf_text(text.replace(rtf_start[1], "\\")))
    if "<" in text and _CDA.search(text):
        from spacy_clinnlp.tables.reading.documents import cda, markup

        return cda.read(markup.parse_xml(text), partial(read_document, depth=depth + 1))
    if ("<" in text and html.has_tags(text)) or ("&" in text and _ENTITY.search(text)):
        text = html.html_text(text, is_fragment=True)
    return Document(markdown.markdown_text(text) if markdown.has_marks(text) else text)


def _decoded(content: bytes, media_type: str, notify: Notify) -> str:
    start = content[:1024].lstrip()
    charset = _CHARSET.search(media_type + (start.decode("latin-1") if start.startswith(b"<") else ""))
    try:
        with open_text(
            Source("", io.BytesIO(content), "", notify=notify), charset and charset[1], newline=""
        ) as stream:
            return stream.read()
    except (InputError, UnicodeError):
        raise Unreadable("the document is not in the encoding that it names") from None


def _read_binary(content: bytes, kind: str, notify: Notify, depth: int) -> Document:
    """Each library is imported here, so that only a run that meets its format pays for it."""
    read_embedded = partial(read_document, notify=notify, depth=depth + 1)
    try:
        if kind == "PDF":
            from spacy_clinnlp.tables.reading.documents import pdf

            return pdf.read(content)
        if kind == "DICOM":
            from spacy_clinnlp.tables.reading.documents import dicom

            return dicom.read(content, read_embedded)
        from spacy_clinnlp.tables.reading.documents import word

        return word.read(content, read_embedded)
    except (Unreadable, ImportError):
        raise
    except Exception:
        # The libraries raise errors of every kind, and their messages may quote the file.
        raise Unreadable(f"the {kind} file is damaged, or of a kind that cannot be read") from None
