"""Copy weights between the NumPy half and the PyTorch half."""

import numpy as np
import torch
from torch import nn

from mlp_course._shared.types import Array
from mlp_course.scratch import Layer


def _state(model: Layer | nn.Module) -> dict[str, Array | torch.Tensor]:
    if isinstance(model, Layer):
        return dict(model.state())
    return {name: t for name, t in model.state_dict().items() if t.is_floating_point()}


def copy_weights(source: Layer | nn.Module, target: Layer | nn.Module) -> None:
    """Copy all parameters and running statistics from `source` into `target`.

    Either model may come from either half. Tensors are paired in the order in which the models
    declare them, and nothing is copied unless every pair has the same shape.
    """
    old, new = _state(source), _state(target)
    if len(old) != len(new):
        raise ValueError(f"The source has {len(old)} tensors but the target has {len(new)}.")
    for (old_name, a), (new_name, b) in zip(old.items(), new.items()):
        if tuple(a.shape) != tuple(b.shape):
            raise ValueError(
                f"The source's {old_name} has shape {tuple(a.shape)} but the target's "
                f"{new_name} has {tuple(b.shape)}."
            )
    for a, b in zip(old.values(), new.values()):
        destination = torch.from_numpy(b) if isinstance(b, np.ndarray) else b
        destination.copy_(torch.as_tensor(a))
