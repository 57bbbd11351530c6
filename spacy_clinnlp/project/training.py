"""spaCy's training loop, on a pipeline that has the user's rules."""

import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

from spacy.cli._util import setup_gpu, show_validation_error
from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from spacy.util import registry

from spacy_clinnlp import add_rule_file
from spacy_clinnlp.project.config import read_config


def train_pipeline(path: Path, corpus: Path, output: Path, rule_files: Sequence[Path], gpu: int) -> None:
    config = read_config(path)
    config.setdefault("paths", {}).update({part: str(corpus / f"{part}.spacy") for part in ("train", "dev")})
    # The classifier learns while the pipeline is initialized, so the rules have to be in place before that.
    initialize = config.setdefault("initialize", {})
    own_step = initialize.get("before_init")
    initialize["before_init"] = {
        "@callbacks": "clinnlp.add_rule_files.v1",
        "paths": list(map(str, rule_files)),
        "then": own_step,
    }
    setup_gpu(gpu)
    with show_validation_error(path, hint_fill=False), warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*too few")  # Evaluation says so, without a line of source.
        nlp = init_nlp(config, use_gpu=gpu)
    nlp.config["initialize"]["before_init"] = own_step
    output.mkdir(parents=True, exist_ok=True)
    train(nlp, output, use_gpu=gpu)


@registry.callbacks("clinnlp.add_rule_files.v1")
def _create_rule_adder(paths: list[str], then: Callable | None) -> Callable[[Language], None]:
    def add_rules(nlp: Language) -> None:
        for path in paths:
            add_rule_file(nlp, path)
        if then:
            then(nlp)

    return add_rules
