"""How a published BERT corresponds to our layers."""

from types import ModuleType
from typing import Any

from mlp_course._shared.bert_config import BertConfig
from mlp_course.pretrained.files import Source
from mlp_course.pretrained.tokenizer import Tokenizer

SIZES = {
    "d_model": "hidden_size",
    "heads": "num_attention_heads",
    "d_ff": "intermediate_size",
    "N": "num_hidden_layers",
    "vocab_size": "vocab_size",
    "max_len": "max_position_embeddings",
    "token_types": "type_vocab_size",
    "eps": "layer_norm_eps",
}
NEEDED = SIZES.values()
NAMES = {
    "tokens.table": "embeddings.word_embeddings",
    "positions.table": "embeddings.position_embeddings",
    "types.table": "embeddings.token_type_embeddings",
    "norm": "embeddings.LayerNorm",
}
LAYERS = "encoder.layer"
LAYER_NAMES = {
    "attention.query": "attention.self.query",
    "attention.key": "attention.self.key",
    "attention.value": "attention.self.value",
    "attention.output": "attention.output.dense",
    "norm1": "attention.output.LayerNorm",
    "feed_forward.hidden.linear": "intermediate.dense",
    "feed_forward.output": "output.dense",
    "norm2": "output.LayerNorm",
}


def required(config: dict[str, Any]) -> dict[str, Any]:
    return {"hidden_act": "gelu", "position_embedding_type": "absolute", "is_decoder": False}


def build(half: ModuleType, config: dict[str, Any], source: Source, blank: Any) -> Any:
    sizes = {ours: config[theirs] for ours, theirs in SIZES.items()}
    return half.Bert(BertConfig(**sizes, pad_id=Tokenizer(source).pad_id))
