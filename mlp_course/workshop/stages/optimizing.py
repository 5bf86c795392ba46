"""Stage 3: AdamW, a schedule and clipping."""

from typing import Any

import numpy as np

from mlp_course._shared.types import Array
from mlp_course.exercises.cases import normal
from mlp_course.workshop.pieces import (
    piece,
)


def with_gradients(lib: Any, grads: tuple[Array, ...]) -> list[Any]:
    parameters = [lib.Parameter(np.ones(grad.shape)) for grad in grads]
    for p, grad in zip(parameters, grads):
        p.grad = grad.copy()
    return parameters


def adamw(lib: Any, grads: Array, weight_decay: float) -> dict[str, Any]:
    parameters = with_gradients(lib, (grads[0], grads[0, :2]))
    optimizer, values = lib.AdamW(parameters, 0.1, weight_decay), []
    for grad in grads:
        parameters[0].grad, parameters[1].grad = grad.copy(), -3 * grad[:2]
        optimizer.step()
        values.append(np.concatenate([p.value for p in parameters]))
        optimizer.lr *= 0.9
    (idle,) = with_gradients(lib, (np.zeros(1),))
    lib.AdamW([idle], 10.0).step()
    return {
        "two parameters after each step, from 1, as `lr` falls from 0.1": np.array(values),
        "a 1 with no gradient, after a step at the rate 10 with the default decay": idle.value,
    }


def warmup_cosine(lib: Any, total: int, warmup: int) -> dict[str, Any]:
    factors = [lib.warmup_cosine(step, total, warmup) for step in range(total)]
    return {"the factor at each step": np.array(factors, float)}


def clip(lib: Any, grads: tuple[Array, ...], max_norm: float) -> dict[str, Any]:
    parameters = with_gradients(lib, grads)
    length = lib.clip(parameters, max_norm)
    return {"the gradients afterwards": tuple(p.grad for p in parameters), "the result": length}


def scheduled(lib: Any, grads: Array, warmup: int, max_norm: float) -> dict[str, Any]:
    (p,), values = with_gradients(lib, (grads[0],)), []
    optimizer = lib.Scheduled(lib.SGD([p], 0.5), [p], len(grads), warmup, max_norm)
    for grad in grads:
        p.grad = grad.copy()
        optimizer.step()
        values.append(np.array(p.value))
    return {"a parameter after each step, from 1, around SGD at 0.5": np.array(values)}


PIECES = [
    piece(
        "AdamW",
        adamw,
        lambda rng: [
            normal(rng, grads=(1, 3)) | {"weight_decay": 0.0},
            normal(rng, grads=(3, 3)) | {"weight_decay": 0.7},
            {"grads": 1e-8 * normal(rng, grads=(30, 5))["grads"], "weight_decay": 0.1},
        ],
        (
            "uncorrected",
            "Your averages are not corrected for their start at zero.",
            "m / (1 - 0.9**self.t), v / (1 - 0.999**self.t)",
            "m, v",
        ),
        (
            "decay_without_rate",
            "Your decay is not multiplied by the learning rate.",
            "self.lr * self.weight_decay",
            "self.weight_decay",
        ),
        ("no_decay", "Your weights do not decay.", "self.lr * self.weight_decay", "0"),
        (
            "eps_inside",
            "Your ε is under the root. Adam adds it afterwards.",
            "(np.sqrt(v_hat) + 1e-8)",
            "np.sqrt(v_hat + 1e-8)",
        ),
        (
            "counted_per_parameter",
            "Your step count rises once per parameter. It should rise once per step.",
            "self.t += 1\n        for p, (m, v) in zip(self.parameters, self.averages):",
            "for p, (m, v) in zip(self.parameters, self.averages):\n            self.t += 1",
        ),
        (
            "l2_penalty",
            "Your decay is added to the gradient, which is Adam with an L2 penalty. AdamW shrinks"
            " the weights directly.",
            "            m += 0.1 * (p.grad - m)",
            "            p.grad = p.grad + self.weight_decay * p.value\n"
            "            p.value /= 1 - self.lr * self.weight_decay\n"
            "            m += 0.1 * (p.grad - m)",
        ),
    ),
    piece(
        "warmup_cosine",
        warmup_cosine,
        lambda rng: [
            {"total": 4, "warmup": 0},
            {"total": 7, "warmup": 3},
            {"total": 5, "warmup": 5},
            {"total": int(rng.integers(20, 60)), "warmup": 6},
        ],
        (
            "starts_at_zero",
            "Your warmup starts at a rate of 0, which wastes a step.",
            "(step + 1) / (warmup + 1)",
            "step / warmup",
        ),
        (
            "cosine_not_restarted",
            "Your cosine counts from the start of the run. It should begin where the warmup ends.",
            "(step - warmup) / (total - warmup)",
            "step / total",
        ),
        (
            "cosine_too_long",
            "Your cosine is `total` steps long. It must fit into the steps that remain.",
            "(total - warmup)",
            "total",
        ),
    ),
    piece(
        "clip",
        clip,
        lambda rng: [
            {"grads": (np.array([3.0]), np.array([4.0])), "max_norm": 1.0},
            {"grads": (np.zeros(2),), "max_norm": 1.0},
            *(
                {"grads": tuple(normal(rng, a=(3, 5), b=7).values()), "max_norm": m}
                for m in (0.7, 99.0)
            ),
        ],
        (
            "each_alone",
            "You clip each parameter's gradient by its own length. Use one factor for all.",
            "max_norm / length",
            "min(1, max_norm / np.linalg.norm(p.grad))",
        ),
        (
            "always_scaled",
            "You lengthen gradients that are short. Leave those alone.",
            "length > max_norm",
            "length > 0",
        ),
        (
            "entrywise",
            "You cut each entry off, which changes the direction. Scale them all.",
            "p.grad * (max_norm / length)",
            "p.grad.clip(-max_norm, max_norm)",
        ),
    ),
    piece(
        "Scheduled",
        scheduled,
        lambda rng: [
            normal(rng, grads=(steps, 3)) | {"warmup": 2, "max_norm": m}
            for steps, m in [(5, 99.0), (9, 0.3)]
        ],
        (
            "compounding",
            "You multiply the previous step's rate by the factor. Multiply the peak rate.",
            "self.peak * ",
            "self.optimizer.lr * ",
        ),
        (
            "counts_from_one",
            "Your first step uses the factor of step 1. Steps count from 0.",
            "(self.done, ",
            "(self.done + 1, ",
        ),
        (
            "not_clipped",
            "Your gradients are not clipped before the step.",
            "clip(self.parameters, self.max_norm)",
            "pass",
        ),
    ),
]
