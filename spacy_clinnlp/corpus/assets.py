"""Checks the assets of project.yml. `spacy project assets` reports success after a failed download."""

import hashlib
from pathlib import Path
from typing import Any

from weasel.util import load_project_config

from spacy_clinnlp.errors import InputError


def verify_assets(project: Path, under: Path) -> list[dict[str, Any]]:
    """The assets at or under a path of the project, each with the checksum of its file."""
    listed = load_project_config(project).get("assets", [])
    assets = [asset for asset in listed if Path(asset["dest"]).is_relative_to(under)]
    if not assets:
        raise InputError(f"project.yml lists no asset at {under}.")
    return [{**asset, "checksum": _checked(project, asset)} for asset in assets]


def _checked(project: Path, asset: dict[str, Any]) -> str:
    name = asset["dest"]
    if not (project / name).is_file():
        advice = "Fetch it with `spacy project assets`." if asset.get("url") else asset.get("description", "")
        raise InputError(f"{name} is missing. {' '.join(advice.split())}")
    with (project / name).open("rb") as stream:
        checksum = hashlib.file_digest(stream, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
    if asset.get("checksum", checksum) != checksum:
        raise InputError(
            f"{name} has the wrong checksum: {checksum}, not {asset['checksum']}. It is damaged or another "
            "version. Delete it and run `spacy project assets`."
        )
    return checksum
