"""The one home of the `transformers` extra: requiring it, and loading a model by name or from a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.ml.batching import groups_by_length

PIECES_AT_ONCE = 2048
# Ready models were tuned on short passages, and miss what stands at the end of a longer one.
_WINDOW = 256
_USUAL_LIMIT = 512


def require_extra(user: str) -> None:
    if not all(find_spec(module) for module in ("torch", "spacy_transformers")):
        raise InputError(f"{user} needs the transformers extra: pip install 'spacy-clinnlp[transformers]'")


@contextmanager
def finding(name: str) -> Iterator[None]:
    """Turn Hugging Face's long messages about a model that it cannot load into one line."""
    try:
        yield
    except (OSError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise InputError(
            f"Cannot load the model {name!r}: check the name, or fetch it on a connected machine with "
            f"`hf download NAME --local-dir FOLDER` and give that folder. Cause: {reason}"
        ) from None


def input_limit(tokenizer: Any, config: Any) -> int:
    """The most word pieces that a model reads at once, its special ones included."""
    # A model with no limit of its own has none, or -1.
    positions = getattr(config, "max_position_embeddings", None) or -1
    # RoBERTa and its kin keep two of their positions for padding.
    return min(tokenizer.model_max_length, positions - 2 if positions > 0 else _USUAL_LIMIT)


class Window(NamedTuple):
    """A model's output for one window of a text."""

    outputs: dict[str, Any]
    # For each word piece, its characters in the text, or None if it is not part of the text.
    offsets: list[tuple[int, int] | None]


class Pretrained:
    """A Hugging Face model with its tokenizer, on the device that spaCy uses.

    `task` is the end of an `AutoModelFor...` class's name. "CausalLM" also loads text-to-text models.
    """

    def __init__(self, name: str, task: str) -> None:
        import torch
        import transformers
        from thinc.api import get_torch_default_device

        with finding(name):
            config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            kind = "Seq2SeqLM" if task == "CausalLM" and config.is_encoder_decoder else task
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            # A mapped file could not be replaced by the next save, nor deleted on Windows.
            self.network, report = getattr(transformers, f"AutoModelFor{kind}").from_pretrained(
                name,
                dtype=torch.float32,
                disable_mmap=True,
                output_loading_info=True,
                trust_remote_code=False,
            )
        if report["missing_keys"]:
            raise InputError(f"The model {name!r} was not trained for {task}, so its output would be random.")
        self.network.to(get_torch_default_device())
        self.limit = input_limit(self.tokenizer, config)

    def save(self, folder: Path) -> None:
        self.network.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def pieces(self, text: str) -> Any:
        return self.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)

    def run_windows(
        self, texts: list[str], *, before: str | None = None, after: str | None = None
    ) -> list[list[Window]]:
        """Run the model over overlapping windows that cover each text, each paired with a fixed sentence."""
        import torch

        fixed, size = before or after, min(self.limit, _WINDOW)
        if fixed and len(self.pieces(fixed)["input_ids"]) > size // 2:
            raise InputError(f"A question or hypothesis may have at most {size // 2} word pieces.")
        copies = [fixed] * len(texts) if fixed else None
        encoded = self.tokenizer(
            *((copies, texts) if before else (texts, copies)),
            truncation="only_second" if before else "only_first",
            max_length=size,
            stride=size // 4,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
            split_special_tokens=True,
        )
        ids, windows = encoded["input_ids"], {}
        names = [name for name in self.tokenizer.model_input_names if name in encoded]
        # A model that is not padded on the right may judge a text by its last piece, so each goes alone.
        is_padded = self.tokenizer.pad_token is not None and self.tokenizer.padding_side == "right"
        for group in groups_by_length(range(len(ids)), lambda row: len(ids[row]), PIECES_AT_ONCE * is_padded):
            inputs = {name: [encoded[name][row] for row in group] for name in names}
            batch = self.tokenizer.pad(inputs, padding=is_padded, return_tensors="pt").to(self.network.device)
            with torch.inference_mode():
                logits = {key: value.cpu() for key, value in self.network(**batch).items() if "logits" in key}
            for place, row in enumerate(group):
                parts = zip(encoded["offset_mapping"][row], encoded.sequence_ids(row), strict=True)
                windows[row] = Window(
                    {key: value[place] for key, value in logits.items()},
                    [offset if part == int(bool(before)) else None for offset, part in parts],
                )
        by_text: list[list[Window]] = [[] for _ in texts]
        for row, text in enumerate(encoded["overflow_to_sample_mapping"]):
            by_text[text].append(windows[row])
        return by_text
