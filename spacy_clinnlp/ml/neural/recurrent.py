"""Stacked, one- or two-directional LSTM and GRU layers for Thinc, computed by PyTorch.

Thinc has no GRU, and on a CPU its LSTM (Thinc 10.0) gives gradients that fail a numerical check. The weights
are still Thinc's own, because its PyTorch wrapper saves a pickle and takes no part in weight averaging.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
import torch
from thinc.api import Model, chain, torch2xp, uniform_init, with_padded, xp2torch
from thinc.types import Padded, Ragged

from spacy_clinnlp.ml.neural.networks import require_positive

_CELLS = {"LSTM": torch.nn.LSTM, "GRU": torch.nn.GRU}
_RECURRENT = "weight_hh_l0"
_WEIGHTS = ("weight_ih_l0", _RECURRENT, "bias_ih_l0", "bias_hh_l0")


def build_recurrent(
    cell: str, width: int, depth: int, bidirectional: bool, dropout: float
) -> Model[Ragged, Ragged]:
    """The second direction reads reversed texts, so padding always comes last and changes no state."""
    require_positive("clinnlp.Recurrent.v1", width=width, depth=depth)

    def one_way() -> Model:
        settings = {"cell": cell, "width": width, "rate": dropout}
        return with_padded(Model(cell, _read, init=_init, params=dict.fromkeys(_WEIGHTS), attrs=settings))

    def both_ways() -> Model:
        return Model("both_ways", _read_both_ways, init=_init_both_ways, layers=[one_way(), one_way()])

    model: Model = reduce(chain, [both_ways() if bidirectional else one_way() for _ in range(depth)])
    model.attrs["bidirectional"] = bidirectional
    return model


def _empty_cell(model: Model, texts: Padded) -> torch.nn.Module:
    return _CELLS[model.attrs["cell"]](texts.data.shape[2], model.attrs["width"], device="meta")


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    bound = model.attrs["width"] ** -0.5
    for name, weights in _empty_cell(model, X).named_parameters():
        model.set_param(name, uniform_init(model.ops, tuple(weights.shape), lo=-bound, hi=bound))


def _read(model: Model, texts: Padded, is_train: bool) -> tuple[Padded, Callable]:
    inputs = xp2torch(texts.data, requires_grad=is_train)
    weights = {name: xp2torch(model.get_param(name), requires_grad=is_train) for name in _WEIGHTS}
    # Recurrent dropout: one mask on the state-to-state weights serves every step.
    dropped = torch.nn.functional.dropout(weights[_RECURRENT], model.attrs["rate"], is_train)
    cell = _empty_cell(model, texts)
    with torch.set_grad_enabled(is_train):
        states, _ = torch.func.functional_call(cell, {**weights, _RECURRENT: dropped}, inputs)

    def array(tensor: torch.Tensor) -> Any:
        return torch2xp(tensor.contiguous())

    def backprop(d_states: Padded) -> Padded:
        d_inputs, *d_weights = torch.autograd.grad(
            states, [inputs, *weights.values()], xp2torch(d_states.data)
        )
        for name, gradient in zip(weights, d_weights, strict=True):
            model.inc_grad(name, array(gradient))
        return Padded(array(d_inputs), texts.size_at_t, texts.lengths, texts.indices)

    return Padded(array(states), texts.size_at_t, texts.lengths, texts.indices), backprop


def _init_both_ways(model: Model, X: Any = None, Y: Any = None) -> None:
    for layer in model.layers:
        layer.initialize(X=X)


def _read_both_ways(model: Model, texts: Ragged, is_train: bool) -> tuple[Ragged, Callable]:
    ops, lengths = model.ops, texts.lengths
    sizes = ops.to_numpy(lengths)
    flip = ops.asarray1i(np.repeat(2 * sizes.cumsum() - sizes - 1, sizes) - np.arange(sizes.sum()))
    onwards, backprop_onwards = model.layers[0](texts, is_train)
    backwards, backprop_backwards = model.layers[1](Ragged(texts.data[flip], lengths), is_train)

    def backprop(d_states: Ragged) -> Ragged:
        d_onwards, d_backwards = ops.xp.hsplit(d_states.data, 2)
        d_texts = backprop_onwards(Ragged(ops.as_contig(d_onwards), lengths)).data
        return Ragged(d_texts + backprop_backwards(Ragged(d_backwards[flip], lengths)).data[flip], lengths)

    return Ragged(ops.xp.hstack([onwards.data, backwards.data[flip]]), lengths), backprop
