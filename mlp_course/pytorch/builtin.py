"""Our encoder's weights inside PyTorch's own `nn.TransformerEncoder`."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from mlp_course.pytorch.encoder import Encoder

RENAMED = {
    "attention.output": "self_attn.out_proj",
    "feed_forward.hidden.linear": "linear1",
    "feed_forward.output": "linear2",
}


def builtin_names(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Rename an encoder's tensors. PyTorch keeps the query, key and value matrices as one."""
    renamed = {}
    for name, tensor in tensors.items():
        if "attention.query" in name:
            parts = [tensors[name.replace("query", part)] for part in ("query", "key", "value")]
            renamed[name.replace("attention.query.", "self_attn.in_proj_")] = torch.cat(parts)
        elif "attention.key" not in name and "attention.value" not in name:
            for ours, theirs in RENAMED.items():
                name = name.replace(ours, theirs)
            renamed[name] = tensor
    return renamed


def as_builtin(encoder: Encoder) -> nn.TransformerEncoder:
    """A built-in encoder that computes what `encoder` does. In its masks, True means "ignore"."""
    first: Any = encoder.layers[0]
    attention, plain = (
        first.attention,
        first.feed_forward.up is None and hasattr(first.norm1, "bias"),
    )
    options = attention.rotary, attention.query_norm, attention.kv_heads < attention.heads
    if not plain or any(options) or attention.query.bias is None:
        raise ValueError(
            "nn.TransformerEncoder has only the layer of 2017, and none of the later options."
        )
    hidden, eps = first.feed_forward.hidden, first.norm1.eps
    layer = nn.TransformerEncoderLayer(
        first.d_model,
        first.attention.heads,
        hidden.linear.out_features,
        first.dropout.p,
        hidden.activation,
        eps,
        batch_first=True,
        norm_first=first.norm_first,
    )
    norm = None if isinstance(encoder.norm, nn.Identity) else nn.LayerNorm(first.d_model, eps)
    builtin = nn.TransformerEncoder(layer, len(encoder.layers), norm, enable_nested_tensor=False)
    builtin.to(hidden.linear.weight).load_state_dict(builtin_names(encoder.state_dict()))
    return builtin.train(encoder.training)
