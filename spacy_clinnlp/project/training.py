"""spaCy's training loop, on a pipeline that has the user's rules."""

import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

from spacy import require_gpu
from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from spacy.util import registry
from thinc.api import ConfigValidationError

from spacy_clinnlp import add_rule_file
from spacy_clinnlp.errors import InputError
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
    if gpu >= 0:
        require_gpu(gpu)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*too few")  # Evaluation says so, without a line of source.
        try:
            nlp = init_nlp(config, use_gpu=gpu)
        except ConfigValidationError as error:
            raise InputError(f"{path}: {str(error).strip()}") from None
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
