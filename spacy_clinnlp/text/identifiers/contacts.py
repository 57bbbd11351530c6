"""E-mail, web and network addresses, and home folders."""

import ipaddress
import re

from spacy_clinnlp.text.identifiers.marks import (
    ALPHA,
    CAPITAL,
    COMMON,
    DIGITS,
    LETTER,
    MEDICAL,
    UPPER,
)
from spacy_clinnlp.text.identifiers.sheet import Sheet

_MAILBOX_BACKWARDS = re.compile(r" ?[\w.+%'\u0300-\u036f-]{0,63}\w")
_MAIL_HOST = re.compile(r" ?[^\W_][\w-]{0,62}+(?:\.[^\W_][\w-]{0,62}+){0,6}")
_URL_START = re.compile(r"(?:https?|ftp)://|www\d?\.", re.IGNORECASE)
_URL_REST = re.compile(r"[^\s<>\"|]*+")
_HOST_BACKWARDS = re.compile(r"(?:\.[\w-]{1,63}+){1,6}")
_IP = re.compile(
    r"(?<![\w:])(?:[0-9a-f]{0,4}:){2,7}(?:\d{1,3}(?:\.\d{1,3}){3}|[0-9a-f]{0,4})(?!\w)", re.IGNORECASE
)
_HARDWARE = re.compile(r"(?:[0-9a-f]{2}:){5}[0-9a-f]{2}", re.IGNORECASE)
_TWO_COLONS = re.compile(r":[0-9A-Fa-f]{0,4}:")
_FOLDER = re.compile(r"[/\\]([\w.-]{2,40}+)[/\\]")
_REACH = 400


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
        is_handle = not has_domain and not sheet.is_glued(i)
        sheet.take_characters(at - (0 if is_handle else len(mailbox)), host.end(), "email")


def find_url(sheet: Sheet, i: int) -> None:
    """Word `i` may start an address, as "https" does, or end a host's name, as "org" does."""
    text, start = sheet.text, sheet.starts[i]
    if sheet.lower[i - 1] == "dot":
        _find_spelt_address(sheet, i)
        return
    if not _URL_START.match(text, start):
        if not sheet.is_joint(i - 1, ".") or sheet.marks[i] & CAPITAL:
            return
        # "pain.CA 125" and "p.o.co" lack a space; they are not hosts.
        is_country = len(sheet.lower[i]) == 2
        if is_country and (
            sheet.marks[i] & UPPER or sheet.marks[i - 2] & DIGITS or len(sheet.lower[i - 2]) < 2
        ):
            return
        start -= len(_backwards(_HOST_BACKWARDS, text, start))
    rest = _URL_REST.match(text, start)
    assert rest is not None
    sheet.take_characters(start, start + len(rest[0].rstrip(".,;:!?)]}'")), "url")


def _find_spelt_address(sheet: Sheet, domain: int) -> None:
    """An e-mail address in words: "ada dot brandt at example dot org"."""
    start = domain
    while domain - start < 12 and sheet.lower[start - 1] in ("dot", "at", "underscore") and start > 1:
        start -= 2
    if "at" in sheet.lower[start:domain]:
        sheet.take(start, domain + 1, "email")


def find_home_folder(sheet: Sheet, i: int) -> None:
    """Word `i` is "Users" or "home". In a path, a user name follows it, but not in "rehab/home/hospice/"."""
    is_root = sheet.lower[i - 1] in ("/", "\\") and not (sheet.is_glued(i - 1) and sheet.marks[i - 2] & ALPHA)
    if is_root and (folder := _FOLDER.match(sheet.text, sheet.ends[i])):
        sheet.take_characters(*folder.span(1), "id")


def find_network_addresses(sheet: Sheet) -> None:
    """IPv6 and hardware addresses. IPv4 addresses are single words, found with the other numbers."""
    for match in _IP.finditer(sheet.text):
        if _HARDWARE.fullmatch(match[0]):
            sheet.take_characters(*match.span(), "id")
        elif is_ip_address(match[0]) and any(map(str.isdigit, match[0])):
            sheet.take_characters(*match.span(), "ip")


def may_hold_network_address(text: str) -> bool:
    return _TWO_COLONS.search(text) is not None


def is_ip_address(text: str) -> bool:
    try:
        ipaddress.ip_address(text)
    except ValueError:
        return False
    return True
