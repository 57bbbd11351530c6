"""A text as its reader sees it, without the typography and markup that would hide an identifier."""

import html
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import lru_cache

from spacy_clinnlp.analysis import Identifier
from spacy_clinnlp.text.identifiers.lexicon import WORD, shipped_lexicon

_LOOK_ALIKES = dict(zip("‐‑‒–−⁃˗⁄∕⧸∶꞉․·。’‘ʼ`´", "-------///::...'''''", strict=True))
# In "Mary StoneMRN: 5346", a line end was lost before the label.
_LABELS = "MRN|DOB|SSN|NHS|NPI|Accession|Acct|Patient|Name|Age|Sex|Gender|Date|Exam|Phone|Findings|Impression"
_HIDING = re.compile(
    r"""(?P<entity> &(?:[a-zA-Z]{2,8}|\#\d{2,5}|\#x[0-9a-fA-F]{2,4}); )
      | (?P<line> (?i: <br\s?/?> | </(?:p|div|tr|li|h\d)> ) | \\r\\n | \\n(?=[A-Z\d\\]) | \\\.br\\ )
      | (?P<cell> (?i: </t[dh]> ) )
      | (?P<markup> \*+ | (?<!_)__?(?!_)(?:(?<!\w_)(?<!\w__)|(?!\w))
          | (?i: </?(?:b|i|u|em|strong|span|font|p|div|td|th|tr|li|h\d)
              (?:\s[a-z-]+="[^"<>@\d]{0,80}")*> ) )""",
    re.VERBOSE,
)
_LOST_LINE_END = re.compile(
    rf"""(?<=[a-z]{{2}}) (?= [A-Z]{{2,}}[A-Z\s]{{0,20}}[:\#]
                          | [A-Z][a-z]{{2,}}(?:\s[A-Za-z]{{2,12}}){{0,2}}: )
       | (?<=\d) (?= [A-Z][A-Za-z]{{2,}}(?:\s[A-Za-z]{{2,12}}){{0,2}}: )
       | (?<=[A-Z]{{2}}) (?= (?:{_LABELS}|{_LABELS.upper()})(?:\s[A-Za-z]{{2,12}})?[:\#] )""",
    re.VERBOSE,
)
_BEFORE_COLON = 40
# Searched in the text backwards, which starts each try at a colon and so is many times faster.
_MAY_HAVE_LOST_END = re.compile(
    r"[:#](?:[A-Za-z]{2,12} ){0,2}(?:[a-z]*+[A-Z]++[a-z\d]|[a-z]++[A-Z]{2}"
    rf"|(?:{_LABELS.upper()[::-1]})[A-Z]{{2}})"
)
_CAPITALS = re.compile("[A-Z]+")
_OTHER_LETTERS = re.compile(r"[^\x00-\x7f]")
_SIGNS_OF_MARKUP = "&<*_\\"


class Plain:
    """`text` is the plain text, and `in_original` gives the place of what was found in it.

    >>> plain = Plain("Seen by Mr.&nbsp;**Stone**.")
    >>> plain.text, plain.in_original(Identifier(12, 17, "name"))[:2]
    ('Seen by Mr. Stone.', (19, 24))
    """

    __slots__ = ("_passes", "text")

    def __init__(self, text: str) -> None:
        self.text = text
        self._passes: list[tuple[list[int], list[int], list[int]]] = []
        if not text.isascii():
            self._edit((*match.span(), _plain_character(match[0])) for match in _OTHER_LETTERS.finditer(text))
        if any(map(text.__contains__, _SIGNS_OF_MARKUP)):
            self._edit((*match.span(), _without_markup(match)) for match in _HIDING.finditer(self.text))
        if ":" in self.text or "#" in self.text:
            self._edit((at, at, "\n") for at in _lost_line_ends(self.text))
        if "\t" in self.text:
            self.text = _with_spaces_for_stray_tabs(self.text)

    def _edit(self, edits: Iterable[tuple[int, int, str]]) -> None:
        pieces: list[str] = []
        # For each edit, where its new text starts and ends, and how far the old text is ahead after it.
        starts, ends, leads = [], [], [0]
        done = 0
        for start, end, new in edits:
            pieces += self.text[done:start], new
            done = end
            if len(new) != end - start:
                starts.append(start - leads[-1])
                ends.append(starts[-1] + len(new))
                leads.append(end - ends[-1])
        if pieces:
            self.text = "".join(pieces) + self.text[done:]
        if starts:
            self._passes.append((starts, ends, leads))

    def in_original(self, found: Identifier) -> Identifier:
        for starts, ends, leads in reversed(self._passes):
            start, end = found.start, found.end
            found = found._replace(
                start=start + leads[bisect_right(ends, start)], end=end + leads[bisect_left(starts, end)]
            )
        return found


@lru_cache(maxsize=4096)
def _plain_character(char: str) -> str:
    """Word processors put in their own hyphens, spaces and quotes, and marks that cannot be seen."""
    if unicodedata.category(char) == "Cf":
        return ""
    if char.isdecimal():
        return str(int(char))
    usual = _LOOK_ALIKES.get(char) or unicodedata.normalize("NFKC", char)
    return usual if len(usual) == 1 and usual.isascii() and not usual.isdigit() else char


def _without_markup(match: re.Match[str]) -> str:
    if match["entity"]:
        char = html.unescape(match[0])
        return _plain_character(char) if len(char) == 1 else match[0]
    is_between_words = match.string[match.start() - 1 : match.start()].isalnum() and (
        match.string[match.end() : match.end() + 1].isalnum()
    )
    return "\n" if match["line"] else "\t" if match["cell"] else " " if is_between_words else ""


def _lost_line_ends(text: str) -> list[int]:
    colons = (len(text) - match.start() for match in _MAY_HAVE_LOST_END.finditer(text[::-1]))
    near = (_LOST_LINE_END.finditer(text, max(colon - _BEFORE_COLON, 0), colon) for colon in colons)
    places = {match.start() for matches in near for match in matches}
    return sorted(at for at in places if not _is_inside_word(text, at))


def _is_inside_word(text: str, at: int) -> bool:
    """The label "AGE:" also ends "CARTILAGE:"."""
    start = max(at - _BEFORE_COLON, 0)
    runs = _CAPITALS.finditer(text, start, at + _BEFORE_COLON)
    word = next((run[0] for run in runs if run.start() < at < run.end()), "")
    return bool(word and shipped_lexicon().traits(word.lower()) & WORD)


def _with_spaces_for_stray_tabs(text: str) -> str:
    """Some exports put a tab between all words. Such a line has no space, and no row like it next to it."""
    lines = text.split("\n")
    tabs = [0, *(line.count("\t") for line in lines), 0]
    is_spaceless = " " not in text and len(set(tabs) - {0}) > 1
    for i, line in enumerate(lines):
        is_row = tabs[i + 1] in (tabs[i], tabs[i + 2])
        if not is_row and " " not in line and (tabs[i + 1] > 2 or is_spaceless):
            lines[i] = line.replace("\t", " ")
    return "\n".join(lines)
