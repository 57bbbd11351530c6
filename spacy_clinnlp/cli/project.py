"""The steps that only a project.yml calls: `python -m spacy_clinnlp.cli.project STEP`."""

import json
import shutil
from pathlib import Path
from typing import Annotated

import typer

from spacy_clinnlp.cli import arguments, terminal
from spacy_clinnlp.cli.app import guarded, new_app


def verify(under: Path, output: Annotated[Path, arguments.output("The list, for the model card.")]) -> None:
    """Check that the assets at a path are there and have their checksums."""
    from spacy_clinnlp.cli.outputs import write_texts
    from spacy_clinnlp.corpus.assets import verify_assets

    assets = verify_assets(Path(), under)
    with write_texts([output], []) as texts:
        texts.append(json.dumps(assets, indent=2))
    terminal.notify(f"Verified {', '.join(asset['dest'] for asset in assets)}")


def train(
    config: Path,
    corpus: Path,
    output: Annotated[Path, arguments.output("Gets model-best.", "FOLDER")],
    rules: arguments.Rules = None,
    gpu: int = -1,
) -> None:
    """`spacy train`, with rule files, and with one line for bad input."""
    from spacy_clinnlp.project.training import train_pipeline

    train_pipeline(config, corpus, output, rules or (), gpu)


def package(
    model: Path,
    scores: Path,
    output: Annotated[Path, arguments.output("The folder to hand over.", "FOLDER")],
    name: Annotated[str, typer.Option()],
    version: Annotated[str, typer.Option()],
    assets: Path | None = None,
) -> None:
    """Write the model's wheel, ours, and the model card."""
    from spacy_clinnlp.project.packaging import package_model

    terminal.wrote(*package_model(model, scores, assets, output, name=name, version=version))


def copy(source: Path, target: Path) -> None:
    """Copy a file, on any system."""
    shutil.copyfile(source, target)


if __name__ == "__main__":
    app = new_app()
    for step in verify, train, package, copy:
        app.command()(step)
    guarded(app)
