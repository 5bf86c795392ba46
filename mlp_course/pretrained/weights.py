"""Put a published BERT checkpoint into our modules."""

import json
from typing import TYPE_CHECKING

import safetensors
import safetensors.numpy

from mlp_course import scratch
from mlp_course._shared.bert_config import BertConfig
from mlp_course._shared.types import Array
from mlp_course.pretrained.files import MINILM, Source, locate
from mlp_course.pretrained.tokenizer import Tokenizer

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
}
REQUIRED = {
    "model_type": "bert",
    "hidden_act": "gelu",
    "position_embedding_type": "absolute",
    "is_decoder": False,
}


# What the checkpoint calls our layers, in either half.
NAMES = {
    "tokens.table": "embeddings.word_embeddings",
    "positions.table": "embeddings.position_embeddings",
    "types.table": "embeddings.token_type_embeddings",
    "norm": "embeddings.LayerNorm",
}
LAYER_NAMES = {
    f"attention.{part}": f"attention.self.{part}" for part in ("query", "key", "value")
} | {
    "attention.output": "attention.output.dense",
    "norm1": "attention.output.LayerNorm",
    "feed_forward.hidden.linear": "intermediate.dense",
    "feed_forward.output": "output.dense",
    "norm2": "output.LayerNorm",
}


def published_name(name: str) -> str:
    layer, _, kind = (f"{name}.weight" if name.endswith("table") else name).rpartition(".")
    if layer in NAMES:
        return f"{NAMES[layer]}.{kind}"
    index, _, part = layer.removeprefix("encoder.layers.").partition(".")
    return f"encoder.layer.{index}.{LAYER_NAMES[part]}.{kind}"


def read_config(source: Source) -> BertConfig:
    path = locate(source)["config.json"]
    try:
        published = json.loads(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"{path} is not JSON: {error}.") from error
    for name, value in REQUIRED.items():
        if published.get(name, value) != value:
            raise ValueError(f"{path} has {name}={published[name]!r}; only {value!r} is supported.")
    if missing := [name for name in CONFIG_NAMES.values() if name not in published]:
        raise ValueError(f"{path} lacks {', '.join(missing)}.")
    sizes = {ours: published[theirs] for ours, theirs in CONFIG_NAMES.items()}
    return BertConfig(**sizes, pad_id=Tokenizer(source).pad_id)


def fill(arrays: dict[str, Array], source: Source) -> None:
    path = locate(source)["model.safetensors"]
    try:
        stored = safetensors.numpy.load_file(path)
    except (safetensors.SafetensorError, TypeError) as error:
        raise ValueError(f"Cannot read {path}: {error}.") from error
    # Some checkpoints put "bert." in front, or call LayerNorm's parameters gamma and beta.
    stored = {
        name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias"): array
        for name, array in stored.items()
    }
    for ours, array in arrays.items():
        name = published_name(ours)
        if name not in stored or stored[name].shape != array.shape:
            raise ValueError(f"{path} has no {name} of shape {array.shape}.")
        array[...] = stored[name]


def load_scratch(source: Source = MINILM) -> scratch.Bert:
    """A NumPy model in evaluation mode, from a folder or a name on the Hugging Face hub."""
    model = scratch.Bert(read_config(source))
    fill(model.state(), source)
    return model.eval()


def load_pytorch(source: Source = MINILM) -> "pytorch.Bert":
    """A PyTorch model in evaluation mode, from a folder or a name on the Hugging Face hub."""
    from mlp_course import pytorch
    from mlp_course.pytorch.state import seeded

    with seeded(0):  # the random weights are overwritten, so leave the caller's generator alone
        model = pytorch.Bert(read_config(source))
    fill({name: t.numpy() for name, t in model.state_dict().items()}, source)
    return model.eval()
