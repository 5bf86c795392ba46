"""Stage 1: layers, a loss and a loop."""

from typing import Any

import numpy as np

from mlp_course._shared.types import Array
from mlp_course.exercises.cases import labels, mask, normal
from mlp_course.workshop.pieces import (
    NOT_RNG,
    Spy,
    any_rng,
    both_passes,
    follows_rng,
    inputs,
    own_generator,
    passes_training_on,
    piece,
    set_parameters,
)


def parameter(lib: Any, value: Array) -> dict[str, Any]:
    p = lib.Parameter(value.copy())
    return {"`value`": p.value, "`grad` at the start": p.grad}


def linear(lib: Any, x: Array, grad: Array) -> dict[str, Any]:
    results = both_passes(lib.Linear(x.shape[-1], grad.shape[-1], any_rng()), x, grad)
    W, b = (p.value for p in lib.Linear(400, 100, any_rng()).parameters())
    results |= follows_rng(lambda rng: lib.Linear(3, 2, rng).parameters()[0].value)
    spread = round(20 * float(W.std()), 1)
    return results | {
        "the starting weights' deviation times √n_in, to one decimal": spread,
        "the largest starting bias": np.abs(b).max(),
    }


def sequential(lib: Any, x: Array, grad: Array) -> dict[str, Any]:
    d = x.shape[-1]
    layers = lib.Linear(d, d, any_rng()), lib.ReLU(), lib.Linear(d, d, any_rng())
    model = lib.Sequential(*layers)
    return both_passes(model, x, grad) | passes_training_on(model, layers, x)


def cross_entropy(lib: Any, logits: Array, labels: Array) -> dict[str, Any]:
    loss, grad = lib.cross_entropy(logits, labels)
    return {"the loss": loss, "the gradient": grad}


def losses(rng: np.random.Generator) -> list[dict[str, Any]]:
    padded = np.where(mask(rng, 3, 5), labels(rng, 7, 15).reshape(3, 5), -100)
    return [
        {**normal(rng, logits=(3, 5)), "labels": labels(rng, 5, 3)},
        {"logits": np.array([[1000.0, 0, -1000], [5, 6, 7]]), "labels": np.array([1, 2])},
        {**normal(rng, logits=(3, 5, 7)), "labels": np.abs(padded) % 7},
        {**normal(rng, logits=(3, 5, 7)), "labels": padded},
    ]


def sgd(lib: Any, start: Array, grads: Array) -> dict[str, Any]:
    parameters = [lib.Parameter(row.copy()) for row in start]
    optimizer, results = lib.SGD(parameters, 0.3), {}
    for label, step in zip(["one step at 0.3", "another, after `lr` was set to 0.1"], grads):
        for p, grad in zip(parameters, step):
            p.grad = grad.copy()
        optimizer.step()
        results[f"the values after {label}"] = np.array([p.value for p in parameters])
        optimizer.lr = 0.1
    return results


def train(lib: Any, x: Array, y: Array, size: int) -> dict[str, Any]:
    """Any shuffle is allowed, so the steps are repeated in the order that was used."""
    model, twin = (set_parameters(lib.Linear(x.shape[1], 3, any_rng())) for _ in range(2))
    spy = Spy(model)
    losses = lib.train(model, lib.SGD(model.parameters(), 0.3), x, y, 3, size, any_rng())
    batches = [(batch[:, None] == x).all(axis=2).argmax(axis=1) for batch, _ in spy.calls]
    expected = []
    for rows in batches:
        loss, grad = lib.cross_entropy(twin.forward(x[rows], True), y[rows])
        twin.backward(grad)
        lib.SGD(twin.parameters(), 0.3).step()
        expected.append(loss)

    def losses_with(rng: np.random.Generator) -> Any:
        layer = set_parameters(lib.Linear(x.shape[1], 3, any_rng()))
        return lib.train(layer, lib.SGD(layer.parameters(), 0.3), x, y, 1, size, rng)

    epochs = [order.tolist() for order in np.array_split(np.concatenate(batches), 3)]
    return {
        "the sizes of the batches in three epochs": np.array([len(rows) for rows in batches]),
        "whether each epoch uses every example": all(len({*order}) == len(x) for order in epochs),
        "whether each epoch has a new order": epochs[0] != epochs[1] != epochs[2],
        "whether `forward` is called with training=True": all(mode for _, mode in spy.calls),
        "whether each batch leads to one step, on its own labels": all(
            np.allclose(p.value, q.value, atol=1e-4)
            for p, q in zip(model.parameters(), twin.parameters())
        ),
        "whether the result lists the loss of each batch": np.shape(losses) == (len(expected),)
        and np.allclose(losses, expected, atol=1e-4),
        **follows_rng(losses_with),
    }


PIECES = [
    piece(
        "Parameter",
        parameter,
        lambda rng: [normal(rng, value=shape) for shape in (3, (2, 5))],
        (
            "grad_is_value",
            "Your `grad` starts as the value. It should start as zeros.",
            "np.zeros_like(self.value)",
            "self.value.copy()",
        ),
    ),
    piece(
        "Linear",
        linear,
        lambda rng: [inputs(rng, (2, 3), 5), inputs(rng, (7, 6), 6), inputs(rng, (3, 5, 7), 9)],
        (
            "bias_averaged",
            "Your bias gradient is a mean over the rows. The loss has already divided by n, so it"
            " is a sum.",
            "delta.sum(",
            "delta.mean(",
        ),
        (
            "averaged_twice",
            "Your weight gradient is divided by the number of rows. The loss has already done "
            "that.",
            "delta.T @ self.rows",
            "delta.T @ self.rows / len(delta)",
        ),
        (
            "both_averaged",
            "Your parameters' gradients are means over the rows. The loss has already divided by "
            "n, so they are sums.",
            "self.rows\n        self.b.grad = delta.sum(",
            "self.rows / len(delta)\n        self.b.grad = delta.mean(",
        ),
        (
            "accumulated",
            "Your gradients add up from one call to the next. `backward` must overwrite them.",
            ".grad = ",
            ".grad += ",
        ),
        ("no_bias", "Your `forward` leaves the bias out.", " + self.b.value", ""),
        (
            "unscaled",
            "Your starting weights have deviation 1. Divide them by the root of `n_in`.",
            "1 / math.sqrt(n_in)",
            "1",
        ),
        own_generator("normal"),
        (
            "fan_out",
            "Your starting weights are scaled by `n_out`. A unit adds up `n_in` terms.",
            "sqrt(n_in)",
            "sqrt(n_out)",
        ),
    ),
    piece(
        "ReLU",
        lambda lib, **case: both_passes(lib.ReLU(), **case),
        lambda rng: [
            {"x": np.array([[-1.0, 2]]), "grad": np.array([[3.0, -4]])},
            inputs(rng, (3, 5, 7)),
        ],
        (
            "gradient_rectified",
            "Your `backward` zeroes negative gradients. It is the sign of the input that decides.",
            "grad * self.on",
            "np.maximum(grad, 0)",
        ),
        (
            "slope_only",
            "Your `backward` returns the slope. Multiply it by `grad`.",
            "grad * self.on",
            "1.0 * self.on",
        ),
    ),
    piece(
        "Sequential",
        sequential,
        lambda rng: [inputs(rng, (2, 3)), inputs(rng, (7, 5))],
        (
            "same_order",
            "Your `backward` runs the layers from first to last. Gradients travel the other way.",
            "reversed(self.layers)",
            "self.layers",
        ),
        (
            "training_lost",
            "Your `forward` does not pass `training` on to the layers. Dropout will need it.",
            "forward(x, training)",
            "forward(x)",
        ),
    ),
    piece(
        "cross_entropy",
        cross_entropy,
        losses,
        (
            "overflow",
            "Your loss overflows for large logits. Subtract each row's maximum first.",
            " - logits.max(axis=-1, keepdims=True)",
            "",
        ),
        (
            "log_of_zero",
            "Your loss takes the logarithm of a probability that has become 0. Use log-sum-exp.",
            "shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))",
            "np.log(np.exp(shifted) / np.exp(shifted).sum(axis=-1, keepdims=True))",
        ),
        (
            "gradient_of_sum",
            "Your gradient is that of the summed loss. Divide it by the number of labels, as you "
            "did the loss.",
            "target) / n",
            "target)",
        ),
        (
            "padding_counted",
            "Your mean counts the labels of -100. Divide by the number of the others.",
            "int(counted.sum())",
            "labels.size",
        ),
        (
            "gradient_counts_padding",
            "Your gradient is divided by the number of positions. Leave out those labelled -100.",
            "target) / n",
            "target) / labels.size",
        ),
        (
            "padding_learns",
            "Your gradient is not zero where the label is -100.",
            "counted * np.exp",
            "np.exp",
        ),
    ),
    piece(
        "SGD",
        sgd,
        lambda rng: [normal(rng, start=(2, 3), grads=(2, 2, 3))],
        ("uphill", "Your step goes along the gradient, which is uphill. Subtract it.", "-=", "+="),
        (
            "rate_fixed",
            "Your step does not use the current `self.lr`. A schedule will need to change it.",
            "self.lr * p.grad",
            "0.3 * p.grad",
        ),
    ),
    piece(
        "train",
        train,
        lambda rng: [
            {**normal(rng, x=(n, 5)), "y": labels(rng, 3, n), "size": size}
            for n, size in [(12, 4), (17, 7)]
        ],
        (
            "not_shuffled",
            "Your loop takes the examples in the same order in every epoch.",
            "rng.permutation(len(x))",
            "np.arange(len(x))",
        ),
        ("own_generator", NOT_RNG, "rng.permutation", "np.random.default_rng().permutation"),
        (
            "short_batch_lost",
            "Your loop drops the last batch when it is short.",
            "0, len(x), size",
            "0, len(x) - size + 1, size",
        ),
        (
            "evaluation_mode",
            "Your loop calls `forward` without `training=True`.",
            "x[rows], True",
            "x[rows]",
        ),
        (
            "labels_unshuffled",
            "Your loop shuffles the inputs and not their labels.",
            "y[rows]",
            "y[start : start + size]",
        ),
    ),
]
