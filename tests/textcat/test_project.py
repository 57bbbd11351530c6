"""project.yml, the configs, and the project that `convert` starts. tests/docs trains and packages one."""

import functools
import hashlib
import http.server
import threading
from pathlib import Path

import pytest
import spacy
from weasel.cli.assets import project_assets
from weasel.util import load_project_config

from spacy_clinnlp.corpus.assets import verify_assets
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.ml.textcat.settings import Settings
from spacy_clinnlp.project.config import untrained_pipeline
from spacy_clinnlp.project.packaging import package_model
from spacy_clinnlp.project.training import train_pipeline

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
    assert ours.pipe_names == [*nlp.pipe_names, "clinnlp_textcat"] == untrained_pipeline().pipe_names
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


def test_convert_starts_a_project_and_keeps_what_was_edited(tmp_path, table, reports, clinnlp):
    rows = table([["report", "kind"], *reports[:40], ("The heart is small.", "odd")])
    folder = tmp_path / "Chest CT-2"
    convert = functools.partial(clinnlp, "convert", rows, "--label-column", "kind", "-o", folder)
    assert "project run" not in convert("--test-share", 1) and not (folder / "project.yml").exists()
    (folder / ".gitignore").write_text("*.log", "utf-8")
    assert f'spacy project run all "{folder}"' in convert()
    assert load_project_config(folder)["vars"]["name"] == "chest_ct_2"
    with pytest.raises(InputError, match="too small for 5 folds"):
        train_pipeline(folder / "config.cfg", folder, folder / "training", [folder / "rules.toml"], gpu=-1)
    (folder / "config.cfg").write_text("[edited", "utf-8")
    convert()
    ignored = (folder / ".gitignore").read_text("utf-8").splitlines()
    assert [line for line in ignored if line[0] != "#"] == ["*.log", "*.spacy", "scores.html"]
    with pytest.raises(InputError, match="not a valid spaCy config"):
        train_pipeline(folder / "config.cfg", folder, folder / "training", [], gpu=-1)


@pytest.mark.parametrize(("name", "version"), [("My Model", "1.0.0"), ("mine", "first"), ("mine", "1.1")])
def test_a_package_needs_a_name_and_version_that_pip_takes(cxr_path, tmp_path, name, version):
    with pytest.raises(InputError, match=r"My Model|three numbers"):
        package_model(cxr_path, tmp_path / "scores.json", None, tmp_path, name=name, version=version)
