"""Checks that the sdist and the wheel in a folder hold what git tracks and no more, and say what they are."""

import subprocess
import sys
import tarfile
import zipfile
from email import message_from_bytes
from pathlib import Path

PACKAGE = "spacy_clinnlp/"
MOST_BYTES = 10_000_000


def same(name, found, expected):
    if found != expected:
        sys.exit(
            f"The {name} lacks {sorted(expected - found)} and should not hold {sorted(found - expected)}"
        )


(sdist_path,), (wheel_path,) = (Path(sys.argv[1]).glob(pattern) for pattern in ("*.tar.gz", "*.whl"))
tracked = set(subprocess.check_output(["git", "ls-files"], encoding="utf-8").splitlines())

with tarfile.open(sdist_path) as sdist:
    in_sdist = {name.partition("/")[2] for name in sdist.getnames()}
released = {name for name in tracked if not name.startswith(".")}
same("sdist", in_sdist, released | {"PKG-INFO", ".gitignore"})

with zipfile.ZipFile(wheel_path) as wheel:
    about = {name.partition("/")[2]: wheel.read(name) for name in wheel.namelist() if ".dist-info/" in name}
    in_wheel = {name for name in wheel.namelist() if ".dist-info/" not in name}
same("wheel", in_wheel, {name for name in tracked if name.startswith(PACKAGE)} | {f"{PACKAGE}py.typed"})
assert wheel_path.name.endswith("-py3-none-any.whl") and wheel_path.stat().st_size < MOST_BYTES

metadata = message_from_bytes(about["METADATA"])
assert metadata["Name"] == "spacy-clinnlp" and metadata["License-Expression"] and metadata.get_payload()
assert "licenses/LICENSE" in about
notice = about[f"licenses/{PACKAGE}NOTICE.md"].decode()
for name in in_wheel:
    if name.endswith((".bin", ".npz")):
        assert name.removeprefix(PACKAGE) in notice, f"NOTICE.md does not credit the sources of {name}"
