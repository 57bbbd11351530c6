"""Trains the neural and transformer configs and scores the reloaded models. It is too slow to be a topic.

    python -m benchmarks.long_runs.neural_training gru --corpus corpus --output training/neural

`--corpus` holds what the project's convert steps make. Pass `--bfloat16` on a processor that has it.
"""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer
from spacy.cli.train import train

from benchmarks.figure import Figure
from benchmarks.timing.clocks import clocked
from benchmarks.training import CONFIGS

VECTORS = "paths.word_vectors"
MODEL = "components.textcat_multilabel.model"


class Run(NamedTuple):
    corpus: str
    config: str
    changes: dict[str, Any] | None = None
    has_vectors: bool = False

    def overrides(self, vectors: Path | None) -> dict[str, Any]:
        return {**(self.changes or {}), **({VECTORS: str(vectors)} if self.has_vectors else {})}


_VECTORS_ALONE = {f"{MODEL}.embed.width": 0}
RUNS = {
    "cbow": Run("toxic", "neural/cbow.cfg"),
    "cbow-glove-frozen": Run("toxic", "neural/cbow.cfg", _VECTORS_ALONE, True),
    "cbow-glove-tuned": Run(
        "toxic", "neural/cbow.cfg", {**_VECTORS_ALONE, f"{MODEL}.embed.tune_vectors": True}, True
    ),
    "cnn": Run("toxic", "neural/cnn.cfg"),
    "lstm-one-way": Run(
        "toxic", "neural/lstm.cfg", {f"{MODEL}.mix.bidirectional": False, f"{MODEL}.pool": ["last"]}
    ),
    "lstm": Run("toxic", "neural/lstm.cfg"),
    "gru": Run("toxic", "neural/gru.cfg"),
    "cnn-reports": Run("cxr", "neural/reports.cfg"),
    "transformer-reports": Run("cxr", "transformers/reports.cfg"),
    "transformer-chunker": Run("chunker", "transformers/chunker.cfg"),
    "transformer-roles": Run("roles", "transformers/roles.cfg"),
}


def main(
    names: Annotated[list[str], typer.Argument(help=", ".join(RUNS))],
    corpus: Annotated[Path, typer.Option(exists=True)],
    output: Annotated[Path, typer.Option()],
    vectors: Path | None = None,
    bfloat16: bool = False,
    retrain: Annotated[bool, typer.Option(help="With --no-retrain, score the models in --output.")] = True,
) -> None:
    for name in names:
        run, folder = RUNS[name], output / name
        overrides = run.overrides(vectors)
        overrides |= {
            f"paths.{part}": str(corpus / run.corpus / f"{part}.spacy") for part in ("train", "dev")
        }
        if run.config.startswith("transformers"):
            overrides["vars.bfloat16"] = bfloat16
        if retrain:
            timing = clocked(partial(train, CONFIGS / run.config, folder, overrides=overrides))
            print(Figure(f"{name}: training, seconds", timing.seconds), flush=True)
        test, scores = corpus / run.corpus / "test.spacy", folder / "scores.json"
        evaluate = ["evaluate", folder / "model-best", test, "-o", scores]
        subprocess.run([sys.executable, "-m", "spacy_clinnlp", *evaluate], check=True)
        if name == "gru":
            auc = json.loads(scores.read_bytes())["auc"]["value"]
            print(Figure("Toxic comments, the best recurrent model, mean ROC AUC", auc, at_least=0.965))
        elif name == "transformer-chunker":
            f1 = json.loads(scores.read_bytes())["f1"]
            print(Figure("CoNLL-2000 F1, transformer", f1, at_least=0.955, aim=0.975))


if __name__ == "__main__":
    typer.run(main)
