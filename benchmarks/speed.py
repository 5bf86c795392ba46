"""Our code beside its peers. Usage: python benchmarks/speed.py [SECTION ...]; the default is all.

Each ratio is that line's time over the first line's, so above 1 means that the first is faster.
"""

import platform
import subprocess
import sys
from functools import partial
from typing import Any

import numpy as np
import peers
import threadpoolctl
import torch
from peers import SIZES, Job
from timing import race
from torch import nn
from torchvision.transforms import v2

from mlp_course import data, pytorch, scratch
from mlp_course._shared.types import Pair

MNIST = data.load("mnist")
SKLEARN: dict[str, dict[str, Any]] = {
    "sgd": {"solver": "sgd", "learning_rate_init": 0.01, "nesterovs_momentum": False, "alpha": 0},
    "adam": {"solver": "adam", "alpha": 0},
}


def in_numpy(train: Pair, sizes: Any, optimizer: str, options: Any, **settings: Any) -> Job:
    def run() -> None:
        activation = options.get("activation", "relu")
        rest = {name: value for name, value in options.items() if name != "activation"}
        model = scratch.MLP(sizes, [activation] * (len(sizes) - 2) + ["softmax"], seed=0, **rest)
        p = model.parameters()
        update = scratch.Adam(p) if optimizer == "adam" else scratch.SGD(p, 0.01, 0.9)
        scratch.fit(model, train, optimizer=update, progress=False, **settings)

    return run


def in_torch(train: Pair, sizes: Any, optimizer: str, options: Any, **settings: Any) -> Job:
    def run() -> None:
        net = pytorch.MLP(sizes[0], sizes[1:-1], sizes[-1], seed=0, **options)
        pytorch.fit(net, train, optimizer=peers.fused(net, optimizer), progress=False, **settings)

    return run


def contest(
    train: Pair,
    sizes: Any,
    optimizer: str,
    epochs: int,
    batch_size: int,
    *between: Any,
    **options: Any,
) -> dict[str, Job]:
    work = {"epochs": epochs, "batch_size": batch_size}
    make = partial(peers.torch_mlp, sizes, *between)
    jobs = {
        "scratch.fit": in_numpy(train, sizes, optimizer, options, **work),
        "pytorch.fit": in_torch(train, sizes, optimizer, options, **work),
        "PyTorch by hand": peers.torch_by_hand(train, make, optimizer, **work),
    }
    if not options:
        settings = SKLEARN[optimizer] | {"max_iter": epochs, "batch_size": batch_size}
        jobs["scikit-learn"] = peers.scikit_learn(train, sizes, **settings)
    return jobs


def epoch() -> None:
    for optimizer in ("sgd", "adam"):
        jobs = contest(MNIST.train, SIZES, optimizer, 2, 64)
        jobs["the products alone"] = peers.products_alone(50_000, SIZES, 2, 64)
        if optimizer == "adam":
            jobs["the DataLoader loop"] = peers.dataloader_loop(2)
        race(f"Two epochs of MNIST, 784-256-128-10, batch 64, {optimizer}", jobs, rounds=5)


def long_run() -> None:
    """Adam's state for dead units fades towards the subnormal numbers, which are slow."""
    part = MNIST.train[0][:10_000], MNIST.train[1][:10_000]

    def after(epochs: int) -> Job:
        model = scratch.MLP(SIZES, ["relu", "relu", "softmax"], seed=0)
        optimizer = scratch.Adam(model.parameters())
        fit = partial(scratch.fit, model, part, optimizer=optimizer, progress=False)
        fit(epochs=epochs)
        return partial(fit, epochs=1)

    race("157 steps of Adam", {"early in a run": after(1), "after 15,700 steps": after(100)})


def to_98() -> None:
    def ours() -> None:
        model = scratch.MLP(SIZES, ["relu", "relu", "softmax"], seed=next(seeds))
        optimizer = scratch.SGD(model.parameters(), 0.15, 0.9)
        settings = {"epochs": 6, "batch_size": 128, "schedule": "linear", "label_smoothing": 0.1}
        scratch.fit(model, MNIST.train, optimizer=optimizer, progress=False, **settings)
        print(f"  ours: {scratch.evaluate(model, MNIST.test).accuracy:.2%}")

    def theirs() -> None:
        model: Any = peers.scikit_learn(MNIST.train, SIZES, random_state=next(seeds))()
        print(f"  scikit-learn: {model.score(MNIST.test[0].reshape(-1, 784), MNIST.test[1]):.2%}")

    seeds = iter(range(6))
    race("To 98% on the MNIST test set", {"scratch.fit": ours, "scikit-learn's defaults": theirs})


def encoder() -> None:
    def steps(model: nn.Module, x: torch.Tensor, repeats: int, **mask: torch.Tensor) -> None:
        optimizer = torch.optim.AdamW(model.parameters(), fused=True)
        for _ in range(repeats):
            optimizer.zero_grad()
            model(x, **mask).square().mean().backward()
            optimizer.step()

    for batch, length, d_model, heads, N, repeats in [
        (128, 16, 48, 4, 2, 40),
        (8, 128, 256, 8, 4, 5),
    ]:
        ours, x = (
            pytorch.build_encoder(d_model, heads, 4 * d_model, N),
            torch.randn(batch, length, d_model),
        )
        real = torch.arange(length) < torch.randint(1, length + 1, (batch, 1))
        jobs = {
            "nn.TransformerEncoder": partial(
                steps, pytorch.as_builtin(ours), x, repeats, src_key_padding_mask=~real
            ),
            "pytorch.Encoder": partial(steps, ours, x, repeats, mask=pytorch.padding_mask(real)),
        }
        race(f"{repeats} encoder steps on {tuple(x.shape)}, {N} layers", jobs, rounds=5)


def wide() -> None:
    part = MNIST.train[0][:20_000], MNIST.train[1][:20_000]
    for batch_size, epochs in [(16, 1), (256, 3), (1024, 3)]:
        race(f"Batch {batch_size}", contest(part, SIZES, "adam", epochs, batch_size))
    for sizes in [(784, 32, 10), (784, 1024, 1024, 10), (784, *[64] * 20, 10)]:
        race(f"{len(sizes) - 2} hidden layers of {sizes[1]}", contest(part, sizes, "adam", 1, 128))
    variants: list[tuple[dict[str, Any], list[Any]]] = [
        ({"dropout_rate": 0.2}, [lambda _: nn.ReLU(), lambda _: nn.Dropout(0.2)]),
        ({"norm": "batch"}, [nn.BatchNorm1d, lambda _: nn.ReLU()]),
        ({"norm": "layer"}, [nn.LayerNorm, lambda _: nn.ReLU()]),
        ({"activation": "gelu"}, [lambda _: nn.GELU()]),
    ]
    for options, between in variants:
        race(str(options), contest(part, SIZES, "adam", 2, 128, *between, **options))


def around() -> None:
    images, model = (
        torch.from_numpy(MNIST.train[0][:5120]),
        scratch.MLP(SIZES, ["relu", "relu", "softmax"]),
    )
    ours, theirs = pytorch.Distort(10, 0.1, 0.04), v2.RandomAffine(10, (0.04, 0.04), (0.9, 1.1))
    jobs: dict[str, Job] = {
        "pytorch.Distort": lambda: [ours(batch) for batch in images.split(256)],
        "torchvision, per image": lambda: [theirs(image[None]) for image in images],
    }
    race("Distorting 5,120 images", jobs)
    race("Loading MNIST", {"data.load": partial(data.load, "mnist")})

    net = pytorch.MLP(784, SIZES[1:-1], 10, output_activation="softmax")
    peer: Any = peers.scikit_learn(MNIST.val, SIZES, max_iter=1)()
    many = np.tile(MNIST.train[0].reshape(-1, 784), (2, 1))
    for title, batches in [("one example, 1,000 times", [many[:1]] * 1000), ("100,000", [many])]:
        models = {"scratch.MLP": model, "pytorch.MLP": net, "scikit-learn": peer}
        jobs = {
            name: partial(lambda m, xs: [m.predict(x) for x in xs], m, batches)
            for name, m in models.items()
        }
        race(f"Predicting {title}", jobs)

    commands = {
        "import mlp_course.scratch": ["-c", "import mlp_course.scratch"],
        "mlp-course --help": ["-m", "mlp_course.cli", "--help"],
        "import sklearn's MLP": ["-c", "import sklearn.neural_network"],
    }
    race(
        "Starting",
        {
            name: partial(subprocess.check_output, [sys.executable, *c])
            for name, c in commands.items()
        },
    )


def memory() -> None:
    """Each in a process of its own, whose peak Linux reports in /proc."""
    program = """
import sys, time, numpy as np
from mlp_course import data, scratch
mnist, copies = data.load("mnist"), int(sys.argv[1])
train = mnist.train if copies == 1 else [np.concatenate([a] * copies) for a in mnist.train]
model, start = scratch.MLP([784, 256, 128, 10], ["relu", "relu", "softmax"]), time.perf_counter()
adam = scratch.Adam(model.parameters())
scratch.fit(model, train, mnist.val, optimizer=adam, epochs=1, progress=False)
scratch.evaluate(model, train)
peak = next(int(line.split()[1]) for line in open("/proc/self/status") if "VmHWM" in line)
seconds = time.perf_counter() - start
print(f"  {len(train[0]):7,} examples {seconds:6.2f} s, peak {peak * 1024 / 1e6:.0f} MB")
"""
    print("One epoch and an evaluation in NumPy", flush=True)
    for copies in ("1", "10") if sys.platform == "linux" else ():
        subprocess.run([sys.executable, "-c", program, copies], check=True)


if __name__ == "__main__":
    blas = next((i for i in threadpoolctl.threadpool_info() if i["user_api"] == "blas"), {})
    print(
        f"{platform.machine()}, {torch.get_num_threads()} threads, NumPy {np.__version__}", end=""
    )
    print(f" on {blas.get('internal_api')} {blas.get('architecture')}, torch {torch.__version__}")
    sections = {f.__name__: f for f in (epoch, long_run, to_98, encoder, wide, around, memory)}
    for name in sys.argv[1:] or sections:
        sections[name]()
