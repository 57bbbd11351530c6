"""`spacy project run`, from the assets to the last step, in a copy of the project."""

import shutil
from collections.abc import Iterator

from benchmarks.figure import Figure, Line, NotMeasured
from benchmarks.timing.bench import Bench
from benchmarks.timing.clocks import ROOT, time_command

_WORKFLOWS = ["all", "roles", "chunker", "toxic"]
_ASSETS = ["openi/NLMCXR_reports.tgz", "conll2000", "pubmed_rct", "toxic"]
# What an earlier run leaves in the project, and would let this one skip.
_OUTPUTS = {"corpus", "training", "metrics", "packages", "project.lock"}


def run(bench: Bench) -> Iterator[Line]:
    def left_out(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if folder == str(ROOT) and (name[0] == "." or name in _OUTPUTS)]

    project = shutil.copytree(str(ROOT), bench.folder / "project", ignore=left_out)
    for source in (bench.data / name for name in _ASSETS):
        if not (asset := project / "assets" / source.name).exists():
            asset.symlink_to(source)
    for workflow in _WORKFLOWS if bench.scale >= 1 else ["demo"]:
        timing = time_command("-m", "spacy", "project", "run", workflow, cwd=project)
        goals = {"at_most": 300, "aim": 60} if workflow == "all" else {}
        yield Figure(
            f"spacy project run {workflow}, wall seconds", timing.wall_seconds, note=str(timing), **goals
        )
    if bench.scale < 1:
        yield NotMeasured("The other workflows", "their assets have no smaller size")
