"""Layer-sequential unit-variance initialization, with forward hooks."""

from collections import Counter
from typing import Any

import torch
from torch import Tensor, nn

from mlp_course._shared.scaling import UnitVariance, require_variety
from mlp_course.pytorch.runner import TorchRunner, to_numpy
from mlp_course.pytorch.state import seeded


def lsuv_init(
    model: nn.Module,
    batch: Any,
    target_std: float = 1.0,
    target_mean: float = 0.0,
    max_iter: int = 10,
    tol: float = 1e-3,
    seed: int | None = None,
) -> None:
    """Start each `nn.Linear` and `nn.Conv2d` from orthogonal weights, then scale it on `batch`.

    Layers are handled in the order in which they run, in evaluation mode; one that the batch
    never calls is left alone. The mean and deviation are taken over all of a layer's outputs, and
    a layer without a bias keeps its mean. After an error the model is as it was.
    """
    rule, runner = UnitVariance(target_std, target_mean, max_iter, tol), TorchRunner(model)
    inputs = runner.inputs("LSUV", to_numpy(batch))
    require_variety(inputs)
    layers = [layer for layer in model.modules() if isinstance(layer, nn.Linear | nn.Conv2d)]
    if not layers:
        raise ValueError("LSUV found no nn.Linear or nn.Conv2d in this model.")
    owners = Counter(id(p) for module in runner.modules for p in module.parameters(recurse=False))
    if any(owners[id(p)] > 1 for layer in layers for p in layer.parameters(recurse=False)):
        raise ValueError("LSUV cannot scale tied weights, since each use needs its own scale.")

    def initialize(layer: Any, args: tuple[Tensor, ...]) -> None:
        hooks.pop(layer).remove()  # a layer that runs twice is set on its first input
        layer.weight.copy_(nn.init.orthogonal_(torch.empty_like(layer.weight, device="cpu")))
        if layer.bias is not None:
            layer.bias.zero_()
        rule.rescale(layer.weight, layer.bias, lambda: layer.forward(*args))

    before = runner.state()
    hooks = {layer: layer.register_forward_pre_hook(initialize) for layer in layers}
    try:
        with runner.mode(training=False), seeded(seed):
            runner.forward(inputs)
    except BaseException:
        runner.load_state(before)
        raise
    finally:
        for hook in hooks.values():
            hook.remove()
