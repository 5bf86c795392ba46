"""Put a published BERT checkpoint into our modules."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import safetensors
import safetensors.numpy

from mlp_course import scratch
from mlp_course._shared.bert_config import BertConfig
from mlp_course._shared.types import Array
from mlp_course.pretrained.files import MINILM, Source, locate

if TYPE_CHECKING:
    from mlp_course import pytorch

CONFIG_NAMES = {
    "d_model": "hidden_size",
    "heads": "num_attention_heads",
    "d_ff": "intermediate_size",
    "N": "num_hidden_layers",
    "vocab_size": "vocab_size",
    "max_len": "max_position_embeddings",
    "token_types": "type_vocab_size",
    "eps": "layer_norm_eps",
    "pad_id": "pad_token_id",
}
REQUIRED = {
    "model_type": "bert",
    "hidden_act": "gelu",
    "position_embedding_type": "absolute",
    "is_decoder": False,
}


def published_names(N: int) -> list[str]:
    """The checkpoint's names for our tensors, in the order in which both halves declare them."""
    tables = [f"embeddings.{kind}_embeddings.weight" for kind in ("word", "position", "token_type")]
    parts = [
        *(f"attention.self.{name}" for name in ("query", "key", "value")),
        *("attention.output.dense", "attention.output.LayerNorm"),
        *("intermediate.dense", "output.dense", "output.LayerNorm"),
    ]
    layers = ["embeddings.LayerNorm", *(f"encoder.layer.{i}.{p}" for i in range(N) for p in parts)]
    return tables + [f"{layer}.{kind}" for layer in layers for kind in ("weight", "bias")]


def read_config(path: Path) -> BertConfig:
    try:
        published = json.loads(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"{path} is not JSON: {error}.") from error
    for name, value in REQUIRED.items():
        if published.get(name, value) != value:
            raise ValueError(f"{path} has {name}={published[name]!r}; only {value!r} is supported.")
    if missing := [name for name in CONFIG_NAMES.values() if name not in published]:
        raise ValueError(f"{path} lacks {', '.join(missing)}.")
    return BertConfig(**{ours: published[theirs] for ours, theirs in CONFIG_NAMES.items()})


def fill(arrays: list[Array], path: Path, config: BertConfig) -> None:
    try:
        stored = safetensors.numpy.load_file(path)
    except (safetensors.SafetensorError, TypeError) as error:
        raise ValueError(f"Cannot read {path}: {error}.") from error
    # Some checkpoints put "bert." in front, or call LayerNorm's parameters gamma and beta.
    stored = {
        name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias"): array
        for name, array in stored.items()
    }
    for name, array in zip(published_names(config.N), arrays, strict=True):
        if name not in stored or stored[name].shape != array.shape:
            raise ValueError(f"{path} has no {name} of shape {array.shape}.")
        array[...] = stored[name]


def load_scratch(source: Source = MINILM) -> scratch.Bert:
    """A NumPy model in evaluation mode, from a folder or a name on the Hugging Face hub."""
    files = locate(source)
    model = scratch.Bert(read_config(files["config.json"]))
    fill([p.value for p in model.parameters()], files["model.safetensors"], model.config)
    return model.eval()


def load_pytorch(source: Source = MINILM) -> "pytorch.Bert":
    """A PyTorch model in evaluation mode, from a folder or a name on the Hugging Face hub."""
    from mlp_course import pytorch
    from mlp_course.pytorch.state import seeded

    files = locate(source)
    with seeded(0):  # the random weights are overwritten, so leave the caller's generator alone
        model = pytorch.Bert(read_config(files["config.json"]))
    fill([p.detach().numpy() for p in model.parameters()], files["model.safetensors"], model.config)
    return model.eval()
