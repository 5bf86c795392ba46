"""Copy weights between the NumPy half and the PyTorch half."""

import re
from itertools import combinations
from typing import Literal

import numpy as np
import torch
from torch import nn

from mlp_course import pytorch, scratch
from mlp_course._checks.options import require_choice
from mlp_course._shared.types import Array
from mlp_course.loop import memory

Model = scratch.Layer | nn.Module
State = dict[str, Array | torch.Tensor]
# These declare their parts in the order in which they run.
IN_ORDER = (
    *(scratch.Sequential, scratch.LinearBlock, scratch.FeedForward),
    *(nn.Sequential, pytorch.LinearBlock, pytorch.FeedForward, pytorch.MLP),
)


def copy_weights(source: Model, target: Model, by: Literal["name", "order"] = "name") -> None:
    """Copy all parameters and running statistics from `source` into `target`, and its task.

    Either model may come from either half. Tensors are matched by name. If the two models use
    other names, they are matched in the order of declaration, provided that no two layers of one
    shape could be mixed up that way. `by="order"` says that the order is right in any case.
    Nothing is copied unless every pair has the same shape.
    """
    require_choice("by", by, ("name", "order"))
    old, new = _state(source), _state(target)
    if len(old) != len(new):
        raise ValueError(f"The source has {len(old)} tensors but the target has {len(new)}.")
    # A NumPy embedding's `table` is PyTorch's `table.weight`.
    old_names, new_names = ({n.removesuffix(".weight"): n for n in state} for state in (old, new))
    by_name = by == "name" and old_names.keys() == new_names.keys()
    pairs = (
        [(old_names[key], name) for key, name in new_names.items()] if by_name else [*zip(old, new)]
    )
    for a, b in pairs:
        if tuple(old[a].shape) != tuple(new[b].shape):
            raise ValueError(
                f"The source's {a} has shape {tuple(old[a].shape)} but the target's {b} has "
                f"{tuple(new[b].shape)}."
            )
    if by == "name" and not by_name:
        _require_clear_order(source, target, pairs, old)
    for a, b in pairs:
        destination = new[b]
        tensor = (
            torch.from_numpy(destination) if isinstance(destination, np.ndarray) else destination
        )
        tensor.copy_(torch.as_tensor(old[a]))
    memory.adopt(target, memory.export(source))


def _state(model: Model) -> State:
    if isinstance(model, scratch.Layer):
        return dict(model.state())
    return {name: t for name, t in model.state_dict().items() if t.is_floating_point()}


def _require_clear_order(
    source: Model, target: Model, pairs: list[tuple[str, str]], old: State
) -> None:
    """Refuse if two tensors could change places without any shape showing it."""
    owned: dict[str, list[tuple[int, ...]]] = {}
    for name, tensor in old.items():
        owned.setdefault(name.rpartition(".")[0], []).append(tuple(tensor.shape))
    kind = {name: (tuple(t.shape), owned[name.rpartition(".")[0]]) for name, t in old.items()}
    in_order = _runs_in_order(source), _runs_in_order(target)
    for (a, b), (c, d) in combinations(pairs, 2):
        if kind[a] != kind[c]:
            continue
        forks = _fork(a, c), _fork(b, d)
        settled = all(
            at in known or _counts_up(*names) for (at, names), known in zip(forks, in_order)
        )
        if forks[0][1] != forks[1][1] and not settled:
            raise ValueError(
                f"The source's {a} and {c} have one shape, and the names do not say which is the "
                f"target's {b} and which its {d}. Give the layers the same names, or pass "
                "by='order' if both models declare them in the same order."
            )


def _runs_in_order(model: Model) -> set[str]:
    layers = (
        [("", model), *model.walk()] if isinstance(model, scratch.Layer) else model.named_modules()
    )
    return {name for name, layer in layers if isinstance(layer, IN_ORDER)}


def _fork(a: str, b: str) -> tuple[str, tuple[str, str]]:
    """The path that two dotted names share, and the parts at which they differ."""
    left, right = a.split("."), b.split(".")
    at = next(i for i, parts in enumerate(zip(left, right)) if parts[0] != parts[1])
    return ".".join(left[:at]), (left[at], right[at])


def _counts_up(a: str, b: str) -> bool:
    """Whether two names are numbered in rising order, as `fc1` and `fc2` are."""
    first, second = (re.fullmatch(r"(.*?)(\d+)", name) for name in (a, b))
    return bool(first and second and first[1] == second[1] and int(first[2]) < int(second[2]))
