"""What must hold for the package to install and run on any system, Windows above all."""

import ast
import os
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from weasel.util import load_project_config

ROOT = Path(__file__).parents[1]
REPORTS = "n°,résumé\n1,Seen by Dr. Zoë Łuk. Left pneumothorax ≥ 2 cm.\n2,The lungs are clear – 37 °C.\n"

# Runs commands as on Windows, which has no fork, and neither replaces nor deletes an open file.
AS_ON_WINDOWS = """
import os, sys, warnings
from glob import glob

def refuse(event, arguments):
    assert event != "os.fork"
    if event in ("os.rename", "os.remove", "shutil.rmtree"):
        held = [os.path.realpath(link) for link in glob("/proc/self/fd/*")]
        for path in arguments[: 1 + (event == "os.rename")]:
            path = os.path.realpath(path)
            # A file that is deleted as soon as it is made has a form of its own there.
            if path.endswith(".part") or path.startswith(os.getcwd()):
                assert not [name for name in held if (name + "/").startswith(path + "/")], path

if __name__ == "__main__":
    sys.addaudithook(refuse)
    warnings.filterwarnings("error", category=EncodingWarning, module="spacy_clinnlp")
    from spacy_clinnlp.cli.app import main

    for line in sys.argv[1:]:
        sys.argv = ["clinnlp", *line.split()]
        try:
            main()
        except SystemExit as stop:
            if stop.code:
                raise
"""


def test_commands_need_no_fork_locale_or_open_file(tmp_path):
    (tmp_path / "a.csv").write_text(REPORTS, encoding="utf-8")
    (tmp_path / "b.csv").write_text("text,side\nLeft mass.,gauché\nRight mass.,droite\n", encoding="utf-8")
    (tmp_path / "commands.py").write_text(AS_ON_WINDOWS, encoding="utf-8")
    commands = [
        "run a.csv -o out.csv --mentions m.xlsx",
        "run a.csv -o out.csv --mentions m.parquet --workers 2",
        "redact a.csv -o texts --crosswalk c.jsonl",
        "redact a.csv",
        "show a.csv -o new/page.html",
        "convert b.csv --label-column side --dev-share 0 --test-share 0 -o corpus",
    ]
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": "ascii"}
    done = subprocess.run(
        [sys.executable, "-X", "warn_default_encoding", "commands.py", *commands],
        cwd=tmp_path,
        env=os.environ | ascii_only,
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr
    written = [(tmp_path / name).read_bytes() for name in ("out.csv", "texts/000001.txt", "new/page.html")]
    for content in done.stdout, *written:
        assert "≥ 2 cm" in content.decode() and "Łuk" not in content.decode()


@pytest.mark.parametrize("command", load_project_config(ROOT)["commands"], ids=lambda each: each["name"])
def test_project_commands_split_alike_on_windows(command):
    """There, spaCy leaves quotes on an argument. It starts no shell anywhere."""
    for line in command["script"]:
        assert shlex.split(line, posix=False) == shlex.split(line)
        assert line.startswith("python -m ") and set(line).isdisjoint("*|<>&")


@pytest.fixture(scope="module")
def imported():
    """The distributions that the package imports."""
    modules = set()
    for path in (ROOT / "spacy_clinnlp").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                modules.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                modules.add(node.module)
    names = {module.partition(".")[0] for module in modules} - {*sys.stdlib_module_names, "spacy_clinnlp"}
    renamed = {"dateutil": "python-dateutil", "docx": "python-docx", "sklearn": "scikit-learn"}
    return {renamed.get(name, name.replace("_", "-")) for name in names}


def test_dependencies_are_what_we_import(imported):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    core = list(map(Requirement, project["dependencies"]))
    extras = [Requirement(line) for lines in project["optional-dependencies"].values() for line in lines]
    assert imported <= {each.name for each in (*core, *extras)}
    assert {each.name for each in core} - imported == {"negspacy", "build", "setuptools"}
    assert all(">=" in str(each.specifier) for each in core)
