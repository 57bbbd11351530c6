"""The whole loop in each browser: sample, correct, reload, save, evaluate, change a rule, diff."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait
from typer.testing import CliRunner

from spacy_clinnlp.cli.app import build_app

# The invented "glimmer" is this hospital's word for a pneumothorax.
TEXTS = [
    *["Mrs. Okoro. The lungs are clear."] * 12,
    *["Small left pneumothorax."] * 2,
    *[f"Rib fracture {number}, with a glimmer." for number in range(6)],
]


class Chromium:
    def __init__(self, visit):
        self._visit = visit

    def open(self, path):
        self._page = self._visit(path.resolve())

    def type(self, keys):
        self._page.keyboard.type(keys)

    def reload(self):
        self._page.reload()

    def text(self, selector):
        return self._page.inner_text(selector)

    def save(self, name):
        with self._page.expect_download() as download:
            self.type("s")
        download.value.save_as(name)


class Firefox:
    """Playwright drives only its own build of Firefox, so Selenium drives the one that users have."""

    def __init__(self, downloads):
        options, geckodriver = webdriver.FirefoxOptions(), shutil.which("geckodriver")
        options.binary_location = shutil.which("firefox-esr") or shutil.which("firefox") or ""
        assert options.binary_location and geckodriver, "This test needs firefox and geckodriver on PATH."
        options.add_argument("-headless")
        options.set_preference("browser.download.folderList", 2)
        options.set_preference("browser.download.dir", str(downloads))
        self.driver = webdriver.Firefox(options, webdriver.FirefoxService(geckodriver))

    def open(self, path):
        self.driver.get(path.resolve().as_uri())

    def type(self, keys):
        webdriver.ActionChains(self.driver).send_keys(keys.replace("\n", Keys.RETURN)).perform()

    def reload(self):
        self.driver.refresh()

    def text(self, selector):
        return self.driver.find_element("css selector", selector).text

    def save(self, name):
        self.type("s")
        WebDriverWait(self.driver, 30).until(lambda _: Path(name).exists() and Path(name).stat().st_size)


@pytest.fixture(params=["chromium", "firefox"])
def reviewer(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if request.param == "chromium":
        yield Chromium(request.getfixturevalue("visit"))
    else:
        firefox = Firefox(tmp_path)
        with firefox.driver:
            yield firefox


def clinnlp(line):
    result = CliRunner().invoke(build_app(), line.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output


def write_reports(texts):
    with Path("reports.csv").open("w", encoding="utf-8", newline="") as table:
        csv.writer(table).writerows([("id", "text"), *enumerate(texts)])


def read(name):
    with Path(name).open(encoding="utf-8", newline="") as table:
        return list(csv.DictReader(table))


def scores(options=""):
    clinnlp(f"evaluate spacy_clinnlp reports.csv -o scores.json {options}")
    return json.loads(Path("scores.json").read_text("utf-8"))


def test_the_loop(reviewer):
    write_reports(TEXTS)
    clinnlp("show reports.csv -o review.html --sample 8 --stratify pneumothorax")
    reviewer.open(Path("review.html"))
    for place in range(8):
        assert reviewer.text("#count") == f"{place + 1} of 8"
        reviewer.type("epneumothorax\na" if "glimmer" in reviewer.text("#report .text") else "a")
        if place == 5:
            reviewer.reload()
    assert reviewer.text("#verdicts [value=corrected] b") == "3"
    reviewer.save("corrections.csv")
    saved = Path("corrections.csv").read_text("utf-8")
    assert [word for word in ("Okoro", "glimmer", "lungs are", "Small") if word in saved] == []

    # Two were found, and the three misses that were drawn stand for six.
    found = scores("--corrections corrections.csv")["labels"]["pneumothorax"]
    assert (found["counts"]["fn"], found["sensitivity"]["value"], found["ppv"]["value"]) == (3, 0.25, 1)
    reviewer.open(Path("scores.html"))
    assert "Of 20 reports, 8 were drawn" in reviewer.text("#methods")

    clinnlp("run reports.csv -o before.csv")
    Path("rules.toml").write_text("[findings.pneumothorax]\nadd_phrases = ['glimmer']", "utf-8")
    clinnlp("run reports.csv -o after.csv --rules rules.toml")
    clinnlp("diff before.csv after.csv -o changes.csv --corrections corrections.csv")
    effects = sorted(one["effect"] for one in read("changes.csv") if one["label"] == "pneumothorax")
    assert effects == ["", "", "", "mended", "mended", "mended"]

    write_reports(TEXTS[::-1])
    changed = "--corrections corrections.csv --rules rules.toml"
    assert scores(changed)["labels"]["pneumothorax"]["sensitivity"]["value"] == 1
    clinnlp("show reports.csv -o later.html --corrections corrections.csv")
    reviewer.open(Path("later.html"))
    assert reviewer.text("#verdicts [value=checked] b") == "8"


def test_the_audit_loop(reviewer):
    write_reports(["🫁 Mrs. Okoro.\r\nAsk the zorblat team.\r\nNo effusion.", "No effusion."])
    clinnlp("show reports.csv -o audit.html --audit-redaction")
    reviewer.open(Path("audit.html"))
    reviewer.type("ezorb\naa")
    reviewer.reload()
    reviewer.save("audit.csv")
    assert [word for word in ("Okoro", "zorb") if word in Path("audit.csv").read_text("utf-8")] == []
    found = scores("--corrections audit.csv")
    assert (found["texts"], found["identifiers"], found["recall"]["value"]) == (2, 2, 0.5)
    clinnlp("run reports.csv -o labels.csv --corrections audit.csv")
    assert "Ask the XXXX team." in read("labels.csv")[0]["text"]
