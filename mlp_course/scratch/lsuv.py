"""Layer-sequential unit-variance initialization."""

from contextlib import ExitStack
from functools import partial

import numpy as np

from mlp_course._shared.scaling import UnitVariance, require_variety
from mlp_course._shared.types import Array, Seed
from mlp_course.scratch.initializers import orthogonal
from mlp_course.scratch.layer import Layer
from mlp_course.scratch.linear import Linear
from mlp_course.scratch.runner import ScratchRunner, overriding
from mlp_course.scratch.sequential import require_distinct


def lsuv_init(
    model: Layer,
    batch: Array,
    target_std: float = 1.0,
    target_mean: float = 0.0,
    max_iter: int = 10,
    tol: float = 1e-3,
    seed: Seed = None,
) -> None:
    """Start each `Linear` from orthogonal weights, then scale it to the target on `batch`.

    Layers are handled in the order in which they run, in evaluation mode. The mean and deviation
    are taken over all of a layer's outputs. After an error the model is as it was.
    """
    rule, runner = UnitVariance(target_std, target_mean, max_iter, tol), ScratchRunner(model)
    batch = runner.inputs("LSUV", batch)
    require_variety(batch)
    require_distinct(model)
    rng = runner.generator(seed)
    layers = [layer for layer in model.modules() if isinstance(layer, Linear)]
    if not layers:
        raise ValueError("LSUV found no Linear layer in this model.")

    def initialize(layer: Linear, x: Array) -> Array:
        del layer.forward  # from here on, the class's own method runs
        layer.weight.value[...] = orthogonal(layer.n_out, layer.n_in, rng)
        bias = layer.bias.value if hasattr(layer, "bias") else None
        if bias is not None:
            bias[...] = 0
        return rule.rescale(layer.weight.value, bias, lambda: layer.forward(x))

    before = runner.state()
    try:
        with ExitStack() as stack, model.mode(False), np.errstate(over="ignore", invalid="ignore"):
            for layer in layers:
                stack.enter_context(overriding(layer, forward=partial(initialize, layer)))
            model(batch)
    except BaseException:
        runner.load_state(before)
        raise
