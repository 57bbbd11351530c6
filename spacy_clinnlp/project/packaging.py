"""The folder to hand over: the model's wheel, ours, and the model card."""

import base64
import hashlib
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from importlib import metadata
from pathlib import Path

import spacy
import srsly
from spacy.cli.package import package

import spacy_clinnlp
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.evaluation.model_card import describe


def package_model(
    model: Path, scores: Path, assets: Path | None, output: Path, *, name: str, version: str
) -> list[Path]:
    """Write the three files, and list them."""
    if not re.fullmatch("[a-z0-9]+(_[a-z0-9]+)*", name):
        raise InputError(f"The name {name!r} may hold only lower-case letters and digits, joined by _.")
    # spaCy reads a version of two parts as a number, and hands on 1.10 as 1.1.
    if not re.fullmatch(r"\d+(\.\d+){2,}", version):
        raise InputError(f"The version {version!r} must be three numbers with dots, such as 1.0.2.")
    sources = srsly.read_json(assets) if assets else []
    meta = describe(spacy.load(model), name, version, srsly.read_json(scores), sources)
    with tempfile.TemporaryDirectory() as scratch:
        built = Path(scratch, "built")
        _build_model_wheel(model, meta, built)
        _repack_own_wheel(built)
        (built / "MODEL_CARD.md").write_text(meta["notes"], encoding="utf-8", newline="\n")
        # Wheels of earlier versions would not match the card.
        for wheel in [*output.glob("spacy_clinnlp-*.whl"), *output.glob(f"{meta['lang']}_{name}-*.whl")]:
            wheel.unlink()
        output.mkdir(parents=True, exist_ok=True)
        return [Path(shutil.copy(file, output)) for file in sorted(built.iterdir())]


def _build_model_wheel(model: Path, meta: dict, built: Path) -> None:
    scratch = built.parent
    srsly.write_json(scratch / "meta.json", meta)
    package(model, scratch, scratch / "meta.json", create_sdist=False)
    (source,) = scratch.glob("*/setup.py")
    # spaCy's own build step would ask an index for setuptools.
    command = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", str(built)]
    done = subprocess.run(command, cwd=source.parent, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        raise InputError(f"The wheel could not be built: {(done.stdout + done.stderr).splitlines()[-1]}")


def _repack_own_wheel(folder: Path) -> None:
    """A wheel of the code that trained the model, from its installed files: the source may not be at hand."""
    code = Path(spacy_clinnlp.__file__).parent
    files = {
        path.relative_to(code.parent).as_posix(): path.read_bytes()
        for path in sorted(code.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }
    installed = metadata.distribution("spacy-clinnlp")
    stem = f"spacy_clinnlp-{installed.version}"
    licences = [f"licenses/{name}" for name in installed.metadata.get_all("License-File", [])]
    for name in "METADATA", "WHEEL", "entry_points.txt", *licences:
        files[f"{stem}.dist-info/{name}"] = (installed.read_text(name) or "").encode()
    record = f"{stem}.dist-info/RECORD"
    lines = [f"{name},sha256={_digest(content)},{len(content)}\n" for name, content in files.items()]
    files[record] = "".join([*lines, f"{record},,\n"]).encode()
    with zipfile.ZipFile(folder / f"{stem}-py3-none-any.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        for name, content in files.items():
            wheel.writestr(name, content)


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
