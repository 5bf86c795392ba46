"""What a learner would otherwise use. Each function sets up and returns a run to be timed."""

import tempfile
import warnings
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader, Subset
from torchvision import datasets, transforms

from mlp_course import data
from mlp_course._shared.types import Pair

Job = Callable[[], object]
SIZES = (784, 256, 128, 10)


def torch_mlp(sizes: Sequence[int], *between: Callable[[int], nn.Module]) -> nn.Sequential:
    layers: list[nn.Module] = [nn.Flatten()]
    for n_in, n_out in pairwise(sizes[:-1]):
        layers += [nn.Linear(n_in, n_out), *([make(n_out) for make in between] or [nn.ReLU()])]
    return nn.Sequential(*layers, nn.Linear(*sizes[-2:]))


def fused(model: nn.Module, optimizer: str) -> torch.optim.Optimizer:
    if optimizer == "adam":
        return torch.optim.Adam(model.parameters(), 1e-3, fused=True)
    return torch.optim.SGD(model.parameters(), 0.01, momentum=0.9, fused=True)


def dataloader_loop(epochs: int) -> Job:
    """The usual tutorial: torchvision's transforms, a DataLoader and Adam."""
    steps = transforms.Compose([transforms.ToTensor(), transforms.Normalize(0.1307, 0.3081)])
    with tempfile.TemporaryDirectory() as folder:
        data.unpack("mnist", folder)
        digits = Subset(datasets.MNIST(folder, transform=steps), range(50_000))

    def run() -> None:
        model = torch_mlp(SIZES)
        optimizer = torch.optim.Adam(model.parameters())
        for _ in range(epochs):
            for x, y in DataLoader(digits, 64, shuffle=True):
                optimizer.zero_grad()
                F.cross_entropy(model(x), y).backward()
                optimizer.step()

    return run


def torch_by_hand(
    train: Pair, make: Callable[[], nn.Module], optimizer: str, epochs: int, batch_size: int
) -> Job:
    """Tensor slices and a fused optimizer, with no checks and no history."""
    x, y = map(torch.from_numpy, train)

    def run() -> None:
        model = make()
        update = fused(model, optimizer)
        for _ in range(epochs):
            for rows in torch.randperm(len(x)).split(batch_size):
                update.zero_grad()
                F.cross_entropy(model(x[rows]), y[rows]).backward()
                update.step()

    return run


def scikit_learn(train: Pair, sizes: Sequence[int], **options: object) -> Job:
    from sklearn.neural_network import MLPClassifier

    x, y = train[0].reshape(len(train[0]), -1), train[1]

    def run() -> object:
        with warnings.catch_warnings(action="ignore"):  # it warns when max_iter ends a run
            return MLPClassifier(tuple(sizes[1:-1]), **options).fit(x, y)

    return run


def products_alone(n: int, sizes: Sequence[int], epochs: int, batch_size: int) -> Job:
    """The matrix products of training, on arrays that stay in the cache."""
    a = [np.ones((batch_size, size), np.float32) for size in sizes]
    weights = [np.ones((n_out, n_in), np.float32) for n_in, n_out in pairwise(sizes)]
    grads = [w.copy() for w in weights]

    def run() -> None:
        for _ in range(epochs * n // batch_size):
            for i, (w, g) in enumerate(zip(weights, grads)):
                a[i] @ w.T
                np.matmul(a[i + 1].T, a[i], out=g)
                if i:
                    a[i + 1] @ w

    return run
