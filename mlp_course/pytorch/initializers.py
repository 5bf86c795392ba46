"""The NumPy half's initializers, as calls to `torch.nn.init`."""

import math
from collections.abc import Callable
from functools import partial

from torch import Tensor, nn

from mlp_course._checks.options import choose
from mlp_course._shared.scaling import gain_of

Initializer = Callable[[Tensor], object]  # fills a weight tensor in place

INITIALIZERS: dict[str, Initializer] = {
    "small": partial(nn.init.normal_, std=0.01),
    "lecun": partial(nn.init.kaiming_normal_, nonlinearity="linear"),
    "xavier": nn.init.xavier_normal_,
    "xavier_uniform": nn.init.xavier_uniform_,
    "he": partial(nn.init.kaiming_normal_, nonlinearity="relu"),
    "orthogonal": nn.init.orthogonal_,
    "pytorch_default": partial(nn.init.kaiming_uniform_, a=math.sqrt(5)),
}


def initialized_linear(
    n_in: int, n_out: int, init_method: str | Initializer, activation: object, bias: bool = True
) -> nn.Linear:
    """An `nn.Linear` with weights drawn by `init_method` and a bias of zero."""
    fill = choose("init_method", init_method, INITIALIZERS)
    if init_method == "orthogonal":
        fill = partial(nn.init.orthogonal_, gain=gain_of(activation))
    linear = nn.Linear(n_in, n_out, bias)
    weight = linear.weight.detach().fill_(math.nan)
    fill(weight)
    if weight.isnan().any():
        raise ValueError("An initializer must fill its tensor in place, as nn.init.normal_ does.")
    if bias:
        nn.init.zeros_(linear.bias)
    return linear
