"""The two steps that only project.yml calls: `python -m spacy_clinnlp.cli.project verify|describe`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from spacy_clinnlp.errors import InputError

Output = Annotated[Path, typer.Option("-o", "--output")]


def verify(under: Path, output: Output) -> None:
    """Check that the assets at a path are there and have their checksums, and list them for the card."""
    from spacy_clinnlp.cli.outputs import write_texts
    from spacy_clinnlp.corpus.assets import verify_assets

    assets = verify_assets(Path(), under)
    with write_texts([output], []) as texts:
        texts.append(json.dumps(assets, indent=2))
    typer.echo(f"Verified {', '.join(asset['dest'] for asset in assets)}")


def describe(
    model: Path,
    scores: Path,
    output: Output,
    name: Annotated[str, typer.Option()],
    version: Annotated[str, typer.Option()],
    meta: Annotated[Path, typer.Option()],
    assets: Path | None = None,
) -> None:
    """Start the folder to hand over with its model card, and write the metadata for `spacy package`."""
    import spacy
    from srsly import read_json

    from spacy_clinnlp.cli.outputs import write_texts
    from spacy_clinnlp.report.evaluation import model_card

    with write_texts([output / "MODEL_CARD.md", meta], [model]) as texts:
        described = model_card.describe(
            spacy.load(model), name, version, read_json(scores), read_json(assets) if assets else []
        )
        texts += [described["notes"], json.dumps(described, indent=2)]
    # Wheels of earlier versions would not match the card.
    for wheel in [*output.glob("spacy_clinnlp-*.whl"), *output.glob(f"{described['lang']}_{name}-*.whl")]:
        wheel.unlink()


if __name__ == "__main__":
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command()(verify)
    app.command()(describe)
    try:
        app()
    except InputError as error:
        sys.exit(f"Error: {error}")
