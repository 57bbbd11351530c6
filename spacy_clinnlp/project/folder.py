"""Makes a corpus's folder a spaCy project, so that training needs no clone."""

import re
from pathlib import Path

from spacy_clinnlp.project.config import config_text, untrained_pipeline
from spacy_clinnlp.tables.reading.sources import reading

_STARTER = Path(__file__).with_name("starter")


def start_project(folder: Path) -> None:
    """Write the project's files. One that is there may have been edited, so it stays."""
    name = "_".join(re.findall("[a-z0-9]+", folder.resolve().name.lower())) or "model"
    makers = {
        "project.yml": lambda: _starter("project.yml").replace("NAME", name),
        "rules.toml": lambda: _starter("rules.toml"),
        "config.cfg": lambda: config_text(untrained_pipeline()),
    }
    for file, make in makers.items():
        if not (folder / file).exists():
            with reading(folder / file):
                (folder / file).write_text(make(), encoding="utf-8")
    _hide_from_git(folder / ".gitignore")


def _hide_from_git(path: Path) -> None:
    """The folder may be a repository already, with a list of its own."""
    with reading(path):
        listed = path.read_bytes() if path.exists() else b""
        if missing := [line for line in (b"*.spacy", b"scores.html") if line not in listed.splitlines()]:
            lines = [b"# These hold reports, or quote them.", *missing, b""]
            with path.open("ab") as stream:
                stream.write(b"\n".join([b"", *lines] if listed else lines))


def _starter(file: str) -> str:
    return (_STARTER / file).read_text(encoding="utf-8")
