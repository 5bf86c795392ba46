"""Our recipe for a character model against nanoGPT's. Usage: python benchmarks/text.py [FILE]

All runs train on the first nine tenths of the text and are scored on all of the rest. Times cover
building and training a model, and not scoring it. The gain comes from the recipe: a smaller model,
rotary positions, SwiGLU, Muon and higher rates. Both sides run on the same PyTorch kernels.
"""

import sys
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from nanogpt import CONTEXT, train_baseline

from mlp_course import data, pytorch, schedules


class Recipe(NamedTuple):
    d_model: int
    heads: int
    layers: int
    length: int  # of the training windows, and as far as a position looks back
    batch_size: int
    muon_rate: float
    adam_rate: float
    decay: float


QUICK = Recipe(64, 2, 2, 32, 32, 0.045, 0.007, 0.0)
LONG = Recipe(96, 3, 3, 64, 24, 0.025, 0.007, 0.05)


def train_ours(text: data.Text, recipe: Recipe, steps: int, seed: int = 0) -> torch.nn.Module:
    passes = steps * recipe.batch_size * recipe.length / len(text.train)
    encoder = pytorch.build_encoder(
        recipe.d_model,
        recipe.heads,
        2 * recipe.d_model,
        recipe.layers,
        dropout=0.0 if passes < 8 else 0.1 if passes < 20 else 0.25,  # a short text is soon learned
        activation="swiglu",
        norm="rms",
        rotary=True,
        bias=False,
        init_method="pytorch_default",
        seed=seed,
    )
    model = pytorch.LanguageModel(len(text.vocabulary), encoder, window=recipe.length, seed=seed)
    matrices = [p for p in encoder.parameters() if p.ndim == 2]
    others = [p for p in model.parameters() if not any(p is q for q in matrices)]
    pytorch.fit(
        model,
        data.windows(text.train, recipe.length, steps * recipe.batch_size, seed),
        optimizer=[
            torch.optim.Muon(matrices, recipe.muon_rate, weight_decay=recipe.decay, momentum=0.85),
            torch.optim.AdamW(others, recipe.adam_rate, (0.9, 0.99), weight_decay=0, fused=True),
        ],
        epochs=1,
        batch_size=recipe.batch_size,
        schedule=schedules.warmup_stable_decay(steps // 50, decay=0.7),
        seed=seed,
        progress=False,
    )
    return model


def main(source: str = "shakespeare") -> None:
    text = data.load_text(source)
    held_out = data.windows(np.concatenate([text.val, text.test]), CONTEXT)

    def timed(train: Callable[[], torch.nn.Module]) -> tuple[torch.nn.Module, float]:
        start = time.perf_counter()
        return train(), time.perf_counter() - start

    def run(name: str, train: Callable[[], torch.nn.Module]) -> tuple[float, float]:
        model, seconds = timed(train)
        loss, size = (
            pytorch.evaluate(model, held_out).loss,
            sum(map(torch.numel, model.parameters())),
        )
        print(f"{name:22}{size:10,} parameters {seconds:6.1f} s {loss:7.3f} nats", flush=True)
        return loss, seconds

    train_ours(text, QUICK, 5)  # so that neither side pays for PyTorch's first imports
    target, budget = run(
        "nanoGPT's recipe", lambda: train_baseline(text.train, len(text.vocabulary), 0)
    )

    speedup = 0.0
    for steps in (
        200,
        240,
        290,
        350,
        420,
        500,
        700,
        1000,
    ):  # separate runs, each with a whole schedule
        loss, seconds = run(f"ours, {steps} steps", lambda n=steps: train_ours(text, QUICK, n))
        if loss <= target:
            speedup = budget / seconds
            break

    steps = int(0.9 * budget * 150 / timed(lambda: train_ours(text, LONG, 150))[1])
    while True:
        loss, seconds = run(f"ours, {steps} steps", lambda n=steps: train_ours(text, LONG, n))
        if seconds <= budget:
            break
        steps = int(0.9 * steps * budget / seconds)  # it overran, so it does not count
    print(f"baseline_loss={target:.3f} speedup={speedup:.1f} gain={target - loss:.3f}")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except ValueError as error:
        sys.exit(str(error))
