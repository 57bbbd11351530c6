"""project.yml, the configs, and the page that takes a user from a spreadsheet to a package."""

import csv
import functools
import hashlib
import http.server
import os
import re
import shlex
import shutil
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import pytest
import spacy
from weasel.cli.assets import project_assets
from weasel.util import load_project_config

from spacy_clinnlp.corpus.assets import verify_assets
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.ml.textcat.settings import Settings

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("path", sorted(ROOT.glob("configs/textcat/*.cfg")), ids=lambda path: path.stem)
def test_each_config_trains_a_model_that_can_be_shared(path, labelled):
    nlp = spacy.util.load_model_from_config(spacy.util.load_config(path), auto_fill=True)
    examples = [
        spacy.training.Example.from_dict(nlp.make_doc(text), {"cats": cats})
        for text, cats in labelled("binary")
    ]
    nlp.initialize(lambda: examples)
    assert nlp.evaluate(examples)["cats_auc"] > 0.95
    assert nlp.get_pipe("clinnlp_textcat").settings.report_data is None


def test_the_report_config_is_the_default_pipeline_and_the_default_classifier(nlp):
    ours = spacy.util.load_model_from_config(
        spacy.util.load_config(ROOT / "configs/textcat/report.cfg"), auto_fill=True
    )
    assert ours.pipe_names == [*nlp.pipe_names, "clinnlp_textcat"]
    assert all(ours.get_pipe_config(name) == nlp.get_pipe_config(name) for name in nlp.pipe_names)
    assert ours.get_pipe("clinnlp_textcat").settings == Settings()


def test_only_evaluation_depends_on_test_corpora():
    commands = load_project_config(ROOT)["commands"]
    readers = [
        command["name"] for command in commands if any("test.spacy" in dep for dep in command.get("deps", ()))
    ]
    assert readers and all(name.startswith("evaluate") for name in readers)


def test_a_download_is_verified(tmp_path):
    (tmp_path / "data.txt").write_bytes(b"right")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        (tmp_path / "project.yml").write_text(
            f"assets:\n- dest: assets/data.txt\n  url: http://127.0.0.1:{server.server_port}/data.txt\n"
            f"  checksum: '{hashlib.md5(b'right').hexdigest()}'\n"
            "- dest: local/other.txt\n  description: Ask for it.\n",
            encoding="utf-8",
        )
        with pytest.raises(InputError, match="Fetch it"):
            verify_assets(tmp_path, Path("assets"))
        project_assets(tmp_path)
        server.shutdown()
    assert [asset["dest"] for asset in verify_assets(tmp_path, Path("assets"))] == ["assets/data.txt"]
    (tmp_path / "assets" / "data.txt").write_bytes(b"an error page")
    with pytest.raises(InputError, match="wrong checksum"):
        verify_assets(tmp_path, Path("assets"))
    with pytest.raises(InputError, match="Ask for it"):
        verify_assets(tmp_path, Path("local"))


def test_the_training_page_leads_to_a_package_that_runs(tmp_path, table, reports, clinnlp, monkeypatch):
    for name in "project.yml", "pyproject.toml", "README.md", "LICENSE":
        shutil.copy(ROOT / name, tmp_path)
    shutil.copytree(ROOT / "spacy_clinnlp", tmp_path / "spacy_clinnlp")
    rows = [
        [7300 + row // 2, f"{text}\nSigned by Dr. Zorblatt.", "no" if kind == "normal" else "Yes"]
        for row, (text, kind) in enumerate(reports[:60])
    ]
    table([["mrn", "report", "abnormal"], *rows])
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path / "installed")
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "training.md").read_text("utf-8"), re.DOTALL)
    for program, *arguments in map(shlex.split, "".join(blocks).splitlines()):
        if program == "clinnlp":
            assert not clinnlp(*arguments).startswith("Error")
        elif program == "spacy":
            run = functools.partial(
                subprocess.run,
                [sys.executable, "-m", "spacy", *arguments],
                capture_output=True,
                encoding="utf-8",
                env={**os.environ, "PYTHONUTF8": "1"},
            )
            assert (done := run()).returncode == 0, done.stdout + done.stderr
            assert run().stdout.count("nothing changed") == 3
        else:
            # pip would fetch the dependencies. Unpacking a wheel installs it without them.
            ours, model = map(zipfile.ZipFile, arguments[1:])
            with ours, model:
                assert "spacy_clinnlp/default.cfg" in ours.namelist()
                model.extractall("installed")
            sys.path_importer_cache.pop(str(tmp_path / "installed"), None)
    sys.modules.pop("en_clinnlp_mine")

    with Path("labels.csv").open(encoding="utf-8-sig", newline="") as stream:
        results = list(csv.DictReader(stream))
    assert [row["abnormal_predicted"] for row in results] == ["1", "0"] * 30
    assert results[0]["nodule"] == "present"
    assert "Trained on 42 texts" in Path("packages/en_clinnlp_mine/MODEL_CARD.md").read_text("utf-8")
    installed = b"".join(
        path.read_bytes().lower()
        for path in Path("installed").rglob("*")
        if path.suffix != ".pyc" and path.is_file()
    )
    assert b"requires-dist: spacy-clinnlp==" in installed
    assert not [word for word in (b"zorblatt", b"train.spacy", tmp_path.name.encode()) if word in installed]
