"""Put published weights into our modules."""

import json
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import safetensors

from mlp_course import scratch
from mlp_course._shared.types import Array
from mlp_course.pretrained import bert, llama
from mlp_course.pretrained.files import MINILM, Source, locate

FAMILIES: dict[str, ModuleType] = {"bert": bert, "llama": llama}
DTYPES = {"F32": "<f4", "F16": "<f2", "F64": "<f8", "BF16": "<u2"}


def read_config(path: Path) -> tuple[ModuleType, dict[str, Any]]:
    """The module that knows this kind of model, and the configuration if we can follow it."""
    try:
        config = json.loads(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"{path} is not JSON: {error}.") from error
    if (kind := config.get("model_type", "bert")) not in FAMILIES:
        raise ValueError(f"{path} has model_type={kind!r}; only 'bert' and 'llama' are supported.")
    family = FAMILIES[kind]
    if missing := [name for name in family.NEEDED if name not in config]:
        raise ValueError(f"{path} lacks {', '.join(missing)}.")
    for name, value in family.required(config).items():
        if config.get(name, value) != value:
            raise ValueError(f"{path} has {name}={config[name]!r}; only {value!r} is supported.")
    return family, config


def read_weights(path: Path) -> dict[str, Any]:
    """Each stored tensor's type, shape and bytes."""
    try:
        stored = safetensors.deserialize(path.read_bytes())
    except safetensors.SafetensorError as error:
        raise ValueError(f"Cannot read {path}: {error}.") from error
    # Some checkpoints put "bert." in front, or call LayerNorm's parameters gamma and beta.
    return {
        name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias"): tensor
        for name, tensor in stored
    }


def fill(arrays: dict[str, Array], family: ModuleType, path: Path) -> None:
    stored = read_weights(path)
    for ours, array in arrays.items():
        name = published_name(ours, family)
        tensor = stored.pop(name, None)
        if not tensor or tuple(tensor["shape"]) != array.shape or tensor["dtype"] not in DTYPES:
            raise ValueError(f"{path} has no {name} of floats in shape {array.shape}.")
        values = np.frombuffer(tensor["data"], DTYPES[tensor["dtype"]]).reshape(array.shape)
        if tensor["dtype"] == "BF16":  # which NumPy lacks. It is the upper half of a float32.
            np.left_shift(values, 16, out=array.view(np.uint32), dtype=np.uint32)
        else:
            array[...] = values


def published_name(name: str, family: ModuleType) -> str:
    layer, _, kind = (f"{name}.weight" if name.endswith("table") else name).rpartition(".")
    if layer in family.NAMES:
        return f"{family.NAMES[layer]}.{kind}"
    index, _, part = layer.removeprefix("encoder.layers.").partition(".")
    return f"{family.LAYERS}.{index}.{family.LAYER_NAMES[part]}.{kind}"


def load_scratch(source: Source = MINILM) -> Any:
    """A NumPy model in evaluation mode, from a folder or a name on the Hugging Face hub.

    BERT's family gives a `Bert`, and Llama's, such as `SMOLLM2`, a `LanguageModel`.
    """
    files = locate(source)
    family, config = read_config(files["config.json"])
    model = family.build(
        scratch, config, source, lambda *shape_and_rng: np.zeros(shape_and_rng[:2], "f")
    )
    fill(model.state(), family, files["model.safetensors"])
    return model.eval()


def load_pytorch(source: Source = MINILM) -> Any:
    """A PyTorch model in evaluation mode, as `load_scratch` gives a NumPy one."""
    from mlp_course import pytorch
    from mlp_course.pytorch.state import seeded

    files = locate(source)
    family, config = read_config(files["config.json"])
    with seeded(0):  # the random weights are overwritten, so leave the caller's generator alone
        model = family.build(pytorch, config, source, lambda weight: weight.zero_())
    fill(
        {name: t.numpy() for name, t in model.state_dict().items()},
        family,
        files["model.safetensors"],
    )
    return model.eval()
