"""E-mail, web and network addresses, and home folders."""

import ipaddress
import re

from spacy_clinnlp.text.identifiers.lexicon import CLINICAL_USE, COMMON, MEDICAL, WORD
from spacy_clinnlp.text.identifiers.marks import ALPHA, CAPITAL, DIGITS, LETTER, UPPER
from spacy_clinnlp.text.identifiers.sheet import Sheet

_MAILBOX_BACKWARDS = re.compile(r" ?[\w.+%'\u0300-\u036f-]{0,63}\w")
_MAIL_HOST = re.compile(r" ?[^\W_][\w-]{0,62}+(?:\.[^\W_][\w-]{0,62}+){0,6}")
_URL_START = re.compile(r"(?:https?|s?ftp)://|www\d?\.", re.IGNORECASE)
_URL_REST = re.compile(r"[^\s<>\"|]*+")
_HOST_BACKWARDS = re.compile(r"(?:\.[\w-]{1,63}+){1,6}")
_NETWORK = re.compile(
    r"""(?<![\w.-]) (?<![0-9a-f]:[0-9a-f]{2}:)
        (?: (?P<hardware> (?:[0-9a-f]{2}[:-]){5}[0-9a-f]{2} | (?:[0-9a-f]{4}\.){2}[0-9a-f]{4} )
          | (?:[0-9a-f]{0,4}:){2,7} (?: \d{1,3}(?:\.\d{1,3}){3} | [0-9a-f]{0,4} ) )
        (?! \w | [:-][0-9a-f] )""",
    re.IGNORECASE | re.VERBOSE,
)
# Quick tests, each of which starts at one mark.
_NETWORK_SIGNS = [
    re.compile(sign.replace("h", "[0-9A-Fa-f]")) for sign in (":h{0,4}:", "-hh-hh-hh-", r"\.h{4}\.")
]
_FOLDER = re.compile(r"[/\\]([\w.-]{2,40}+)[/\\]")
_CLASSIC = ("com", "org", "edu", "gov")
_REACH = 400
_IN_DAILY_USE = 3


def _backwards(pattern: re.Pattern[str], text: str, position: int) -> str:
    match = pattern.match(text[max(position - _REACH, 0) : position][::-1])
    return match[0] if match else ""


def find_email(sheet: Sheet, i: int) -> None:
    """Word `i` is an @."""
    at = sheet.starts[i]
    host = _MAIL_HOST.match(sheet.text, at + 1)
    if host is None:
        return
    mailbox = _backwards(_MAILBOX_BACKWARDS, sheet.text, at)
    has_domain = "." in host[0] and host[0].rpartition(".")[2].isalpha()
    is_word = (
        sheet.is_glued(i + 1)
        and sheet.lower[i + 1][0].isalpha()
        and not sheet.marks[i + 1] & (COMMON | MEDICAL | LETTER)
    )
    if has_domain or is_word:
        start = at if not has_domain and not sheet.is_glued(i) else at - len(mailbox)
        sheet.take_characters(start, host.end(), "email", "pattern: e-mail address")


def find_url(sheet: Sheet, i: int) -> None:
    """Word `i` may start an address, as "https" does, or end a host's name, as "org" does."""
    text, start = sheet.text, sheet.starts[i]
    if sheet.lower[i - 1] == "dot":
        _find_spelt_address(sheet, i)
        return
    if not _URL_START.match(text, start):
        if not sheet.is_joint(i - 1, ".") or _lacks_a_space(sheet, i):
            return
        start -= len(_backwards(_HOST_BACKWARDS, text, start))
    rest = _URL_REST.match(text, start)
    assert rest is not None
    sheet.take_characters(start, start + len(rest[0].rstrip(".,;:!?)]}'")), "url", "pattern: web address")


def find_path(sheet: Sheet, i: int) -> None:
    """Word `i` is a slash. A name, a dot and any ending before it make an address: "ada.xyz/album"."""
    ending, name = sheet.lower[i - 1], sheet.marks[i - 3]
    if sheet.is_joint(i - 2, ".") and sheet.is_joint(i, "/") and ending.isalpha() and len(ending) > 1:
        is_name = len(sheet.lower[i - 3]) > 3 and sheet.lower[i - 3][0].isalpha()
        if is_name and CLINICAL_USE.of(name) < _IN_DAILY_USE and not name & MEDICAL:
            find_url(sheet, i - 1)


def _lacks_a_space(sheet: Sheet, ending: int) -> bool:
    """ "Balance reviewed.net negative", "pain.CA 125" and "p.o.co" are no hosts."""
    marks, name = sheet.marks[ending], sheet.marks[ending - 2]
    if marks & CAPITAL:
        return True
    is_short = name & DIGITS or len(sheet.lower[ending - 2]) < 2
    if len(sheet.lower[ending]) == 2 and (is_short or (marks & UPPER and sheet.case != "upper")):
        return True
    # The newer endings are words too: "wound.care" is a slip, unless a path follows.
    if (
        marks & COMMON
        and sheet.lower[ending] not in ("net", "info", "co")
        and name & (WORD | MEDICAL | DIGITS)
    ):
        return not sheet.is_joint(ending + 1, "/") and sheet.lower[ending] not in _CLASSIC
    has_more = sheet.is_joint(ending + 1, "./") or (
        sheet.is_joint(ending - 3, ".-") and CLINICAL_USE.of(sheet.marks[ending - 4]) < _IN_DAILY_USE
    )
    is_word = CLINICAL_USE.of(name) >= _IN_DAILY_USE or name & MEDICAL or sheet.lower[ending - 2][0].isdigit()
    return bool(is_word) and not has_more and sheet.lower[ending] not in _CLASSIC


def _find_spelt_address(sheet: Sheet, domain: int) -> None:
    """An e-mail address in words: "ada dot brandt at example dot org"."""
    start = domain
    while domain - start < 12 and sheet.lower[start - 1] in ("dot", "at", "underscore") and start > 1:
        start -= 2
    if "at" in sheet.lower[start:domain]:
        sheet.take(start, domain + 1, "email", "pattern: e-mail address")


def find_home_folder(sheet: Sheet, i: int) -> None:
    """Word `i` is "Users" or "home". In a path, a user name follows it, but not in "rehab/home/hospice/"."""
    is_root = sheet.lower[i - 1] in ("/", "\\") and not (sheet.is_glued(i - 1) and sheet.marks[i - 2] & ALPHA)
    if is_root and (folder := _FOLDER.match(sheet.text, sheet.ends[i])):
        sheet.take_characters(*folder.span(1), "id", "pattern: home folder")


def find_network_addresses(sheet: Sheet) -> None:
    """IPv6 and hardware addresses. IPv4 addresses are single words, found with the other numbers."""
    if any(sign.search(sheet.text) for sign in _NETWORK_SIGNS):
        for match in _NETWORK.finditer(sheet.text):
            if match["hardware"]:
                sheet.take_characters(*match.span(), "id", "pattern: hardware address")
            elif _is_ip_address(match[0]) and any(map(str.isdigit, match[0])):
                sheet.take_characters(*match.span(), "ip", "pattern: IP address")


def _is_ip_address(text: str) -> bool:
    try:
        ipaddress.ip_address(text)
    except ValueError:
        return False
    return True
