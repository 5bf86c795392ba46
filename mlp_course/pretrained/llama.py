"""How a published model of Llama's family, such as SmolLM2, corresponds to our layers."""

from types import ModuleType
from typing import Any

from mlp_course.pretrained.files import Source

SIZES = {
    "d_model": "hidden_size",
    "heads": "num_attention_heads",
    "d_ff": "intermediate_size",
    "N": "num_hidden_layers",
    "eps": "rms_norm_eps",
}
NEEDED = [*SIZES.values(), "vocab_size"]
NAMES = {"tokens.table": "model.embed_tokens", "encoder.norm": "model.norm", "head": "lm_head"}
LAYERS = "model.layers"
LAYER_NAMES = {
    "attention.query": "self_attn.q_proj",
    "attention.key": "self_attn.k_proj",
    "attention.value": "self_attn.v_proj",
    "attention.output": "self_attn.o_proj",
    "norm1": "input_layernorm",
    "feed_forward.hidden.linear": "mlp.gate_proj",
    "feed_forward.up": "mlp.up_proj",
    "feed_forward.output": "mlp.down_proj",
    "norm2": "post_attention_layernorm",
}


def rotary_base(config: dict[str, Any]) -> float:
    """Newer configurations keep it among the `rope_parameters`."""
    return (config.get("rope_parameters") or config).get("rope_theta", 10_000.0)


def required(config: dict[str, Any]) -> dict[str, Any]:
    return {
        "hidden_act": "silu",
        "attention_bias": False,
        "mlp_bias": False,
        "rope_scaling": None,
        "rope_interleaved": False,
        "rope_parameters": {"rope_theta": rotary_base(config), "rope_type": "default"},
        "sliding_window": None,
        "quantization_config": None,
        "head_dim": config["hidden_size"] // config["num_attention_heads"],
    }


def build(half: ModuleType, config: dict[str, Any], source: Source, blank: Any) -> Any:
    """`blank` is an initializer that draws nothing, since the weights are about to be replaced."""
    encoder = half.build_encoder(
        **{ours: config[theirs] for ours, theirs in SIZES.items()},
        activation="swiglu",
        norm="rms",
        rotary=rotary_base(config),
        kv_heads=config.get("num_key_value_heads"),
        bias=False,
        init_method=blank,
    )
    tied = config.get("tie_word_embeddings", False)
    model = half.LanguageModel(config["vocab_size"], encoder, tied=tied)
    model.tokens.factor = 1.0
    return model
