"""The Wikidata source, against a mock of the MediaWiki API on loopback."""

import gzip
import json
import pickle
import threading
import time
import traceback
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
import spacy

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.interop.wikidata import NetworkError, Wikidata

# Made-up ids.
PAGES = {
    "en": {
        "Pneumothorax": {"wikibase_item": "Q1"},
        "Pleural effusion": {"wikibase_item": "Q2"},
        "Mass": {"wikibase_item": "Q3", "disambiguation": ""},
        "Gout": {"wikibase_item": "Q4"},
        "Left bundle branch block": {"wikibase_item": "Q5"},
    },
    "de": {"Pneumothorax": {"wikibase_item": "Q1"}, "Erguss": {"wikibase_item": "Q9"}},
}
GERMAN = {"Pneumothorax": "Pneumothorax", "Pleural effusion": "Erguss"}
REDIRECTS = {
    "Collapsed lung": {"to": "Pneumothorax"},
    "Tension pneumothorax": {"to": "Pneumothorax", "tofragment": "Tension"},
    "Right bundle branch block": {"to": "Left bundle branch block"},
}


def answer(language, query):
    """Language links come only in a continuation, as the API is free to send them."""
    result = {"normalized": [], "redirects": [], "pages": []}
    for title in query["titles"].split("|"):
        if title[0].islower():
            result["normalized"].append({"from": title, "to": (title := title[0].upper() + title[1:])})
        if title in REDIRECTS:
            result["redirects"].append({"from": title, **REDIRECTS[title]})
            title = REDIRECTS[title]["to"]
        page = {"ns": 0, "title": title}
        if title not in PAGES[language]:
            page["missing"] = True
        elif "llcontinue" not in query:
            page["pageprops"] = PAGES[language][title]
        elif title in GERMAN:
            page["langlinks"] = [{"lang": query["lllang"], "title": GERMAN[title]}]
        result["pages"].append(page)
    if "lllang" in query and "llcontinue" not in query:
        return {"continue": {"llcontinue": "1|de", "continue": "||pageprops"}, "query": result}
    return {"batchcomplete": True, "query": result}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        self.server.seen.append({**query, "agent": self.headers["User-Agent"]})
        good = (
            200,
            {"Content-Encoding": "gzip"},
            gzip.compress(json.dumps(answer(url.path[1:], query)).encode()),
        )
        reply = self.server.faults.pop(0) if self.server.faults else good
        if reply == "silence":
            threading.Event().wait(0.3)
            return
        status, headers, body = reply
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.faults, server.pauses = [], [], []
        server.settings = {
            "contact": "me@example.org",
            "url": f"http://127.0.0.1:{server.server_port}/{{language}}",
        }
        monkeypatch.setattr(time, "sleep", server.pauses.append)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def ids(server, names, **settings):
    found = Wikidata({**server.settings, **settings}).resolve(names)
    return [found[name] and found[name][0] for name in names]


def test_names_resolve_through_case_and_redirects(server):
    assert ids(server, ["pneumothorax", "collapsed lung", "PLEURAL\nEFFUSION"]) == ["Q1", "Q1", "Q2"]
    [request] = server.seen
    assert request["agent"].startswith("spacy-clinnlp/") and "(me@example.org)" in request["agent"]
    assert request["maxlag"] == "5"


@pytest.mark.parametrize(
    "name", ["mass", "zzyzx", "tension pneumothorax", "right bundle branch block", "gout|mass"]
)
def test_only_an_article_about_that_very_name_is_a_match(server, name):
    assert ids(server, [name]) == [None]


def test_a_second_language_must_lead_to_the_same_item(server):
    assert ids(server, ["pneumothorax", "pleural effusion", "gout"], confirm_language="de") == [
        "Q1",
        None,
        None,
    ]


def test_titles_go_in_batches_of_fifty_and_are_asked_once(server):
    source, names = Wikidata(server.settings), [f"name {number}" for number in range(120)]
    source.resolve(names)
    source.resolve(names[:70])
    assert [request["titles"].count("|") + 1 for request in server.seen] == [50, 50, 20]
    assert b"name 1" not in pickle.dumps(source)


@pytest.mark.parametrize(
    ("fault", "pause"),
    [
        (lambda: (429, {"Retry-After": "7"}, b"<html>"), 7),
        (lambda: (429, {"Retry-After": formatdate(time.time() + 30, usegmt=True)}, b""), 30),
        (lambda: (503, {}, b""), 5),
        (lambda: (200, {"Retry-After": "9"}, b'{"error": {"code": "maxlag"}}'), 9),
    ],
)
def test_a_busy_server_is_left_alone_for_as_long_as_it_asks(server, fault, pause):
    server.faults = [fault()]
    assert ids(server, ["gout"]) == ["Q4"]
    assert server.pauses == [pytest.approx(pause, abs=3)]


def test_a_long_pause_fails_at_once_and_binds_later_calls(server):
    server.faults = [(429, {"Retry-After": "3600"}, b"")]
    source = Wikidata(server.settings)
    for _ in range(2):
        with pytest.raises(NetworkError, match="asks for a pause"):
            source.resolve(["gout"])
    assert (len(server.seen), server.pauses) == (1, [])


@pytest.mark.parametrize(
    "fault",
    [
        (429, {"Retry-After": "0"}, b""),
        (403, {}, b""),
        (200, {}, b"<html>Sign in to the hospital network</html>"),
        (200, {}, b"{}"),
        (200, {}, b'{"error": {"code": "badvalue", "info": "gout"}}'),
        "silence",
    ],
    ids=str,
)
def test_a_failure_is_reported_without_the_name_and_is_not_remembered(server, fault):
    server.faults = [fault]
    source, names = (
        Wikidata({**server.settings, "retries": 0, "timeout": 0.2 if fault == "silence" else 10}),
        ["gout"],
    )
    with pytest.raises(NetworkError, match=r"Network failure while asking 127\.0\.0\.1") as failure:
        source.resolve(names)
    assert "gout" not in "".join(traceback.format_exception(failure.value))
    source.settings = source.settings.model_copy(update={"timeout": 10})
    assert source.resolve(names)["gout"] == ("Q4", "Gout")


def linking(server, *before):
    nlp = spacy.blank("en_clinnlp")
    for name in before:
        nlp.add_pipe(name)
    phrases = ["gout", "pneumothorax", "Quillfeather today", "XXXX"]
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "THING", "pattern": phrase} for phrase in phrases])
    nlp.add_pipe("clinnlp_linker", config={"wikidata": server.settings}).add_concepts(
        {"C1": ["pneumothorax"]}
    )
    return nlp


def test_only_unlinked_spans_clear_of_identifiers_are_sent(server):
    texts = ["Seen by Dr. Quillfeather today for gout.", "XXXX has pneumothorax and gout."]
    docs = linking(server, "clinnlp_redact").pipe(texts)
    assert [[span.kb_id_ for span in doc.ents] for doc in docs] == [["", "Q4"], ["", "C1", "Q4"]]
    assert [request["titles"] for request in server.seen] == ["gout"]


def test_nothing_is_sent_unless_redaction_has_run(server):
    with pytest.raises(InputError, match="needs clinnlp_redact"):
        linking(server)("Dr. Quillfeather today")
    assert server.seen == []


@pytest.mark.parametrize("contact", ["", "me", "me@example.org\r\nX-Other: 1"])
def test_the_user_must_give_a_contact(server, contact):
    with pytest.raises(InputError, match=r"wikidata\.contact: Wikimedia asks"):
        Wikidata({**server.settings, "contact": contact})
