"""Wikidata ids for names, by way of Wikipedia's articles. This is the package's only use of the network."""

import gzip
import json
import re
import time
import zlib
from collections.abc import Iterable, Mapping, Sequence
from email.utils import parsedate_to_datetime
from http.client import HTTPException
from typing import Any, NamedTuple
from urllib.error import HTTPError
from urllib.parse import urlencode, urlsplit
from urllib.request import Request, urlopen

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from spacy_clinnlp import __version__
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.text.linking.concept_names import contradicts, is_doubtful, marks_of, plain_words

# The API's limit for one request.
_TITLES = 50
_CACHED_NAMES = 100_000
_LONGEST_ACRONYM = 5
# No title holds these characters, and "|" would start another one. A longer span is prose, not a name.
_TITLE = re.compile(r"[^#<>\[\]|{}:\x00-\x1f\x7f\ud800-\udfff]{1,80}")
_LANGUAGE = r"^[a-z][a-z-]{1,11}$"


class NetworkError(InputError, ConnectionError):
    """Wikipedia gave no usable answer, so nothing is known of the names that were asked for."""


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    contact: str = Field(pattern=r"^(https?://[!-~]+|[!-~]+@[!-~]+)$")
    language: str = Field("en", pattern=_LANGUAGE)
    confirm_language: str | None = Field(None, pattern=_LANGUAGE)
    url: str = Field("https://{language}.wikipedia.org/w/api.php", pattern=r"^https?://[^\s?]+$")
    timeout: float = Field(10, gt=0)
    retries: int = Field(3, ge=0)
    longest_wait: float = Field(60, ge=0)


class _Article(NamedTuple):
    item: str
    title: str
    translation: str | None


class Wikidata:
    """Asks for 50 titles at a time, one request after another, and remembers the answers in memory."""

    def __init__(self, settings: Mapping[str, Any], source: str = "wikidata") -> None:
        try:
            self.settings = Settings(**settings)
        except ValidationError as error:
            first = error.errors()[0]
            is_contact = first["loc"] == ("contact",)
            reason = "Wikimedia asks for your own email address or URL" if is_contact else first["msg"]
            raise InputError(f"{source}.{first['loc'][0]}: {reason}.") from None
        self._cache: dict[str, tuple[str, str] | None] = {}
        self._not_before = 0.0

    def __getstate__(self) -> dict[str, Any]:
        # The names come from reports.
        return {**self.__dict__, "_cache": {}}

    def resolve(self, names: Iterable[str]) -> dict[str, tuple[str, str] | None]:
        """Each name's id and article title, or None if it has no article of its own. Raises NetworkError."""
        if len(self._cache) > _CACHED_NAMES:
            self._cache.clear()
        spellings = {name: _spellings(name) for name in names}
        new = {name: titles for name, titles in spellings.items() if name not in self._cache}
        articles = self._articles(self.settings.language, [t for titles in new.values() for t in titles])
        if second := self.settings.confirm_language:
            others = self._articles(second, [a.translation for a in articles.values() if a.translation])
            items = {title: article.item for title, article in others.items()}
            articles = {t: a for t, a in articles.items() if items.get(a.translation or "") == a.item}
        for name, titles in new.items():
            found = (articles[t] for t in titles if t in articles and _fits(name, articles[t].title))
            self._cache[name] = next(((article.item, article.title) for article in found), None)
        return {name: self._cache[name] for name in spellings}

    def _articles(self, language: str, titles: Sequence[str]) -> dict[str, _Article]:
        titles, articles = list(dict.fromkeys(titles)), {}
        for start in range(0, len(titles), _TITLES):
            try:
                articles.update(self._query(language, titles[start : start + _TITLES]))
            except (KeyError, TypeError, AttributeError):
                raise self._failure(language, "its answer is not that of the MediaWiki API") from None
        return articles

    def _query(self, language: str, titles: Sequence[str]) -> dict[str, _Article]:
        query = {
            "titles": "|".join(titles),
            "redirects": 1,
            "prop": "pageprops",
            "ppprop": "wikibase_item|disambiguation",
        }
        if language == self.settings.language and self.settings.confirm_language:
            query |= {
                "prop": "pageprops|langlinks",
                "lllang": self.settings.confirm_language,
                "lllimit": "max",
            }
        pages: dict[str, dict[str, Any]] = {}
        onward: dict[str, str] = {}
        moves = {}
        for _ in range(len(titles) + 1):
            answer = self._request(language, {**query, **onward})
            for move in (*answer["query"].get("normalized", ()), *answer["query"].get("redirects", ())):
                # A redirect to one section of an article names something narrower than the article.
                moves[move["from"]] = "" if move.get("tofragment") else move["to"]
            for page in answer["query"].get("pages", ()):
                pages.setdefault(page["title"], {}).update(page)
            if not (onward := answer.get("continue", {})):
                break
        else:
            raise self._failure(language, "its answer never ends")
        articles = {}
        for title in titles:
            target, passed = title, set()
            while target in moves and target not in passed:
                passed.add(target)
                target = moves[target]
            page = pages.get(target, {})
            properties = page.get("pageprops", {})
            if (
                page.get("ns", 0) == 0
                and "wikibase_item" in properties
                and "disambiguation" not in properties
            ):
                translation = next((link["title"] for link in page.get("langlinks", ())), None)
                articles[title] = _Article(properties["wikibase_item"], target, translation)
        return articles

    def _request(self, language: str, query: Mapping[str, Any]) -> dict[str, Any]:
        settings = self.settings
        fields = urlencode({"action": "query", "format": "json", "formatversion": 2, "maxlag": 5, **query})
        agent = f"spacy-clinnlp/{__version__} ({settings.contact}) Python-urllib"
        request = Request(
            f"{self._url(language)}?{fields}", headers={"User-Agent": agent, "Accept-Encoding": "gzip"}
        )
        for attempt in range(settings.retries + 1):
            # The server's pause also binds the next call, after this one has given up.
            if (wait := self._not_before - time.time()) > settings.longest_wait:
                raise self._failure(language, f"it asks for a pause of {wait:.0f} s (HTTP 429 or busy)")
            if wait > 0:
                time.sleep(wait)
            answer, retry_after, reason = self._fetch(language, request)
            if answer is not None:
                return answer
            self._not_before = _retry_time(retry_after, attempt)
        raise self._failure(language, f"{reason}, on each of {settings.retries + 1} tries")

    def _fetch(self, language: str, request: Request) -> tuple[dict[str, Any] | None, str, str]:
        """The answer; or none, the Retry-After header and the reason, if the server is only busy."""
        # Not with requests or httpx, which log each address, and the address holds words of a report.
        try:
            with urlopen(request, timeout=self.settings.timeout) as response:
                body, headers = response.read(), response.headers
            answer = json.loads(gzip.decompress(body) if headers["Content-Encoding"] == "gzip" else body)
        except HTTPError as error:
            error.close()
            if error.code in (429, 502, 503, 504):
                return None, error.headers.get("Retry-After", ""), f"HTTP {error.code}"
            raise self._failure(language, f"HTTP {error.code}") from None
        except (OSError, HTTPException, ValueError, EOFError, zlib.error) as error:
            # The error's own text may quote the address, which holds the names.
            cause = getattr(error, "reason", error)
            raise self._failure(
                language, type(cause if isinstance(cause, OSError) else error).__name__
            ) from None
        if "error" not in answer:
            return answer, "", ""
        reason = f"API error {answer['error']['code']!r:.40}"
        if answer["error"]["code"] in ("maxlag", "ratelimited"):
            return None, headers.get("Retry-After", ""), reason
        raise self._failure(language, reason)

    def _url(self, language: str) -> str:
        return self.settings.url.replace("{language}", language)

    def _failure(self, language: str, reason: str) -> NetworkError:
        return NetworkError(
            f"Network failure while asking {urlsplit(self._url(language)).hostname}: {reason}."
        )


def _spellings(name: str) -> list[str]:
    """Only a title's first letter may be in either case, so a name with capitals is also tried without."""
    name = " ".join(name.split())
    if not _TITLE.fullmatch(name):
        return []
    is_acronym = name.isupper() and len(name) <= _LONGEST_ACRONYM
    return [name] if is_acronym or name[1:] == name[1:].lower() else [name, name.lower()]


def _fits(name: str, title: str) -> bool:
    said, stated = marks_of(plain_words(name)), marks_of(plain_words(title))
    return not contradicts(said, stated) and not is_doubtful(stated, said)


def _retry_time(retry_after: str, attempt: int) -> float:
    """Retry-After is a number of seconds or a date. Without it, the pause starts at 5 s and doubles."""
    if retry_after.strip().isdecimal():
        return time.time() + int(retry_after)
    try:
        return parsedate_to_datetime(retry_after).timestamp()
    except ValueError:
        return time.time() + 5 * 2**attempt
