"""The component that has a language model write about each report."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from spacy.tokens import Doc

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.ml.batching import groups_by_length
from spacy_clinnlp.ml.neural.pretrained import PIECES_AT_ONCE
from spacy_clinnlp.pipeline.neural.pretrained import PretrainedComponent
from spacy_clinnlp.storing.store import analysis_of

MARK = "[generated]"
CUT_SHORT = "[cut short]"

_SLOT = "{text}"
# A part of a text may split into a few more pieces once it stands in the prompt.
_SPARE_PIECES = 8
_FEWEST_PIECES = 32

Turns = Sequence[Mapping[str, str]]


class Generate(PretrainedComponent):
    """Reads `doc._.redacted` and writes `doc._.generated`, which starts with "[generated]".

    No other component reads it. A text that is too long for the model is prompted in parts, cut at sentence
    ends, with a line of output for each. An empty text gets none. Models invent and drop findings and flip
    negations: the output is a draft for a person to check.

        nlp.add_pipe("clinnlp_generate", config={"prompt": "Translate to German: {text}"})
        nlp("The heart is normal.")._.generated
    """

    task = "CausalLM"

    def __init__(
        self,
        name: str,
        model: str,
        prompt: str,
        turns: Turns,
        max_new_tokens: int,
        options: Mapping[str, Any],
    ) -> None:
        super().__init__(name, model)
        if prompt.count(_SLOT) != 1:
            raise InputError(f"{name}: the prompt must hold {_SLOT} once, where the report goes.")
        self.prompt = prompt
        self.turns = self._checked(turns)
        self.options = {"do_sample": False, **options, "max_new_tokens": max_new_tokens}

    def annotate(self, docs: Sequence[Doc], turns: Turns | None = None) -> None:
        """`turns`, from spaCy's `component_cfg`, takes the place of that setting."""
        texts = [doc._.redacted for doc in docs]
        if None in texts:
            raise InputError(f"{self.name} reads the redacted text: put clinnlp_redact before it.")
        turns = self._checked(self.turns if turns is None else turns)
        room = self._room(turns)
        prompts = [[self._encode(part, turns) for part in self._cut(text, room)] for text in texts]
        written = iter(self._write([prompt for parts in prompts for prompt in parts]))
        for doc, parts in zip(docs, prompts, strict=True):
            if parts:
                # A pipeline may hold several of these, and each may run twice.
                outputs = analysis_of(doc).extras.setdefault("generated_by", {})
                outputs[self.name] = "\n".join(f"{MARK} {text}" for _ in parts for text in next(written))
                analysis_of(doc).extras["generated"] = "\n".join(outputs.values())

    def _checked(self, turns: Turns) -> list[dict[str, str]]:
        if not all(isinstance(turn, Mapping) and turn.keys() == {"role", "content"} for turn in turns):
            raise InputError(
                f'{self.name}: each of `turns` is {{"role": "user" or "assistant", "content": "..."}}.'
            )
        return [dict(turn) for turn in turns]

    def _room(self, turns: Turns) -> int:
        """How many pieces of a report fit in one prompt."""
        room = self.pretrained.limit - len(self._encode("", turns)) - _SPARE_PIECES
        if not self.pretrained.network.config.is_encoder_decoder:
            room -= self.options["max_new_tokens"]
        if room < _FEWEST_PIECES:
            raise InputError(
                f"{self.name}: the prompt, turns and max_new_tokens leave no room for a report "
                f"in the model's {self.pretrained.limit} word pieces."
            )
        return room

    def _cut(self, text: str, room: int) -> Iterator[str]:
        # A report that spells one of the model's control tokens must not end the prompt or open a turn.
        for token in self.pretrained.tokenizer.added_tokens_decoder.values():
            if token.special:
                text = text.replace(token.content, f"{token.content[0]} {token.content[1:]}")
        starts = (
            [start for start, _ in self.pretrained.pieces(text)["offset_mapping"]] if text.strip() else []
        )
        first = 0
        while first < len(starts):
            if first + room >= len(starts):
                yield text[starts[first] :].strip()
                return
            places = range(first + room, first + room // 2, -1)
            last = next((place for place in places if _ends_sentence(text, starts[place])), first + room)
            yield text[starts[first] : starts[last]].strip()
            first = last

    def _encode(self, text: str, turns: Turns) -> list[int]:
        tokenizer = self.pretrained.tokenizer
        messages = [*turns, {"role": "user", "content": self.prompt.replace(_SLOT, text)}]
        if tokenizer.chat_template:
            return tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_dict=True)[
                "input_ids"
            ]
        return tokenizer("\n".join(message["content"] for message in messages), verbose=False)["input_ids"]

    def _write(self, prompts: list[list[int]]) -> list[list[str]]:
        """For each prompt, as many texts as `num_return_sequences` asks for."""
        import torch
        from torch.nn.utils.rnn import pad_sequence

        tokenizer, network = self.pretrained.tokenizer, self.pretrained.network
        continues = not network.config.is_encoder_decoder
        padding = next(
            (each for each in (tokenizer.pad_token_id, tokenizer.eos_token_id) if each is not None), 0
        )
        side = "left" if continues else "right"
        written: list[list[str]] = [[] for _ in prompts]
        for group in groups_by_length(range(len(prompts)), lambda index: len(prompts[index]), PIECES_AT_ONCE):
            rows = [torch.tensor(prompts[index], device=network.device) for index in group]
            ids = pad_sequence(rows, True, padding, side)
            mask = pad_sequence([torch.ones_like(row) for row in rows], True, 0, side)
            try:
                outputs = network.generate(ids, attention_mask=mask, pad_token_id=padding, **self.options)
            except ValueError as error:
                # The model sees only numbers, so its message holds no report text.
                reason = str(error).strip().partition("\n")[0]
                raise InputError(f"{self.name}: the model refuses its `options`: {reason}") from None
            outputs = outputs[:, ids.shape[1] if continues else 1 :]
            for index, sequences in zip(group, outputs.chunk(len(group)), strict=True):
                written[index] = list(map(self._decode, sequences.tolist()))
        return written

    def _decode(self, output: list[int]) -> str:
        tokenizer = self.pretrained.tokenizer
        text = tokenizer.decode(output, skip_special_tokens=True).strip()
        is_cut = len(output) >= self.options["max_new_tokens"] and output[-1] not in tokenizer.all_special_ids
        return f"{text} {CUT_SHORT}" if is_cut else text


def _ends_sentence(text: str, position: int) -> bool:
    """Whether a full stop or line end comes just before a piece, which may start with its space."""
    around = text[max(position - 2, 0) : position + 1]
    return ". " in around or "\n" in around
