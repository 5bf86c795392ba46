"""Choose where a model runs."""

import warnings

import torch


def choose_device(name: str = "auto") -> torch.device:
    """The named device. `"auto"` takes a CUDA GPU, or else Apple's MPS, or else the CPU.

    A GPU counts only if this build of PyTorch can compute on it.
    """
    present = {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available(), "cpu": True}
    choices = [kind for kind, there in present.items() if there]
    if name == "auto":
        return torch.device(next(kind for kind in choices if not trouble_with(kind)))
    choices += [f"cuda:{i}" for i in range(torch.cuda.device_count() if present["cuda"] else 0)]
    if name not in choices:
        raise ValueError(
            f"There is no device {name!r} here. Choose from: auto, {', '.join(choices)}."
        )
    if trouble := trouble_with(name):
        raise ValueError(f"This PyTorch cannot compute on {name} ({trouble}). Choose cpu.")
    return torch.device(name)


def trouble_with(name: str) -> str | None:
    """Try a small product. A GPU can be present, and yet too old or too new for this build."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ones = torch.ones(2, 2, device=name)
            (ones @ ones).sum().item()
    except Exception as error:  # which kind depends on the build
        return str(error).partition("\n")[0] or type(error).__name__
    return None
