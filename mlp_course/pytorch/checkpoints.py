"""Save everything that the next epoch depends on, so that a run can continue exactly."""

import copy
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from mlp_course._shared.fingerprints import fingerprint
from mlp_course._shared.storage import read_arrays, require_same, write_arrays
from mlp_course.loop.resuming import Progress
from mlp_course.pytorch.losses import form_and_settings
from mlp_course.pytorch.state import seeded

# Named one by one, so that an option added by a later PyTorch does not lock out old checkpoints.
OPTIMIZER_OPTIONS = {
    *("lr", "weight_decay", "momentum", "dampening", "nesterov", "maximize"),
    *("betas", "alpha", "eps", "amsgrad", "centered"),
}


def under(prefix: str, named: Mapping[str, Any]) -> dict[str, Any]:
    return {name.removeprefix(prefix): v for name, v in named.items() if name.startswith(prefix)}


def plain_options(owner: str, attributes: Mapping[str, Any]) -> dict[str, str]:
    """Those of a layer's or a loss's attributes that are settings, such as a number of heads."""
    found = {}
    for name, value in attributes.items():
        if isinstance(value, int | float | str) and not name.startswith(
            ("_", "training", "fitted")
        ):
            found[f"{name} of {owner}"] = str(value)
    return found


class CheckpointFile:
    """One safetensors file: the model, the optimizers, the generators and the loop's progress."""

    def __init__(
        self, path: str | os.PathLike[str], model: nn.Module, optimizers: Sequence[Optimizer]
    ) -> None:
        self.path, self.model, self.optimizers = Path(path).expanduser(), model, optimizers
        if not self.path.parent.is_dir():
            raise FileNotFoundError(f"The folder for the checkpoint {self.path} does not exist.")
        self.device = next(model.parameters()).device
        self.settings = self.describe()
        self.layer_options: dict[str, str] = {}
        for name, module in model.named_modules():
            self.layer_options |= plain_options(f"layer {name or 'model'}", vars(module))
        frozen = [name for name, p in model.named_parameters() if not p.requires_grad]
        frozen += [name for name, m in model.named_modules() if model.training and not m.training]
        self.layer_options["the list of frozen parts"] = str(frozen)

    def describe(self) -> dict[str, str]:
        """The model's layers and shapes, and the optimizers' options."""
        found = {}
        for name, module in self.model.named_modules():
            rate = f"({module.p})" if isinstance(module, nn.Dropout) else ""
            found[f"layer {name or 'model'}"] = type(module).__name__ + rate
        for name, p in self.model.named_parameters():
            found[f"the shape of {name}"] = str(tuple(p.shape))
        for i, optimizer in enumerate(self.optimizers):
            found[f"optimizer {i}"] = type(optimizer).__name__
            for j, group in enumerate(optimizer.param_groups):
                for key in group.keys() & OPTIMIZER_OPTIONS:
                    found[f"{key} of optimizer {i}, group {j},"] = str(group[key])
        return found

    def details(self, progress: Progress) -> dict[str, str]:
        """The options inside the layers and the loss. Another PyTorch may list other ones."""
        objective = progress.objective
        form, settings = form_and_settings(objective.fitted.loss)
        tensors = [v.numpy(force=True) for v in settings.values() if isinstance(v, Tensor)]
        return (self.layer_options | plain_options("the loss", settings)) | {
            "the task": objective.task.name,
            "the kind of loss": getattr(form, "__name__", form if isinstance(form, str) else ""),
            "the checksum of the loss's weights": fingerprint(*tensors),
        }

    def spot_check(self, progress: Progress) -> float:
        with seeded(0, self.device):  # so that it draws none of the run's random numbers
            return progress.spot_check()

    def load_weights(self, weights: dict[str, Tensor], record: Any, progress: Progress) -> None:
        """Names and options miss edited code, so see that the weights still give the same loss."""
        before = copy.deepcopy(self.model.state_dict())
        self.model.load_state_dict(weights)
        now = self.spot_check(progress)
        if not math.isclose(then := record.get("spot_check", now), now, rel_tol=1e-3, abs_tol=1e-6):
            self.model.load_state_dict(before)
            raise ValueError(
                f"Cannot resume from {self.path}: its weights gave a loss of {then:.4g} on the "
                f"first examples and now give {now:.4g}, so the model or the loss has changed."
            )

    def save(self, progress: Progress) -> None:
        tensors = {f"model/{name}": t for name, t in self.model.state_dict().items()}
        for i, optimizer in enumerate(self.optimizers):
            for index, state in optimizer.state_dict()["state"].items():
                for key, value in state.items():
                    if not isinstance(value, Tensor):
                        raise ValueError(f"Cannot store the optimizer's {key}: it is no tensor.")
                    tensors[f"optimizer/{i}/{index}/{key}"] = value
        tensors["rng/cpu"] = torch.get_rng_state()
        if self.device.type != "cpu":
            state = torch.get_device_module(self.device).get_rng_state(self.device)
            tensors[f"rng/{self.device.type}"] = state
        arrays = {name: t.numpy(force=True) for name, t in tensors.items()}
        record = {
            "settings": progress.settings | self.settings,
            "details": self.details(progress),
            "spot_check": self.spot_check(progress),
            "history": asdict(progress.history),
            "order": progress.rng.bit_generator.state,
        }
        if stopping := progress.stopping:
            arrays |= {f"best/{name}": array for name, array in stopping.best_state.items()}
            record["best"] = {"score": stopping.best_score, "epoch": stopping.best_epoch}
        write_arrays(self.path, "checkpoint", arrays, record)

    def restore(self, progress: Progress) -> None:
        if not self.path.exists():
            return
        arrays, record = read_arrays(self.path, "checkpoint")
        require_same(f"from {self.path}", record["settings"], progress.settings | self.settings)
        then, now = record.get("details", {}), self.details(progress)
        require_same(f"from {self.path}", now | then, then | now)
        tensors = {name: torch.tensor(array) for name, array in arrays.items()}
        self.load_weights(under("model/", tensors), record, progress)
        for i, optimizer in enumerate(self.optimizers):
            state: dict[int, dict[str, Tensor]] = {}
            for name, value in under(f"optimizer/{i}/", tensors).items():
                index, key = name.split("/")
                state.setdefault(int(index), {})[key] = value
            optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
        torch.set_rng_state(tensors["rng/cpu"])
        if self.device.type != "cpu" and f"rng/{self.device.type}" in tensors:
            module = torch.get_device_module(self.device)
            module.set_rng_state(tensors[f"rng/{self.device.type}"], self.device)
        vars(progress.history).update(record["history"])
        progress.rng.bit_generator.state = record["order"]
        if stopping := progress.stopping:
            stopping.best_state = under("best/", arrays)
            stopping.best_score = record["best"]["score"]
            stopping.best_epoch = record["best"]["epoch"]
