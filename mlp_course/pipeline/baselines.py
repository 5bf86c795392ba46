"""The linear model that a network for a table has to beat."""

import torch
import torch.nn.functional as F

from mlp_course import pytorch
from mlp_course._shared.types import Array


def fit_linear(inputs: Array, targets: Array, classes: int) -> pytorch.MLP:
    """Logistic regression or, with no `classes`, ridge regression.

    The penalty on the weights counts as much as one example, as it does in scikit-learn.
    """
    x, y = torch.from_numpy(inputs), torch.from_numpy(targets)
    linear = pytorch.MLP(x.shape[1], [], classes or 1, init_method=torch.nn.init.zeros_, seed=0)
    optimizer = torch.optim.LBFGS(
        linear.parameters(), max_iter=100, tolerance_grad=1e-5, line_search_fn="strong_wolfe"
    )

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        outputs = linear(x)
        error = F.cross_entropy(outputs, y) if classes else F.mse_loss(outputs[:, 0], y) / 2
        # Two logits share the work of one, which halves their squares.
        share = 1 if classes == 2 else 0.5
        total = error + share * linear.output.weight.square().sum() / len(x)
        total.backward()
        return total

    with torch.enable_grad():
        optimizer.step(loss)
    return linear
