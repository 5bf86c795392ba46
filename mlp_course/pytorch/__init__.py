"""The same networks as ordinary PyTorch modules."""

from mlp_course._shared.bert_config import BertConfig
from mlp_course.loop import DivergenceError
from mlp_course.pytorch.attention import (
    MultiHeadAttention,
    causal_mask,
    scaled_dot_product_attention,
)
from mlp_course.pytorch.augmentation import Distort
from mlp_course.pytorch.bert import Bert
from mlp_course.pytorch.builtin import as_builtin
from mlp_course.pytorch.devices import choose_device
from mlp_course.pytorch.embeddings import Embeddings, PositionalEncoding
from mlp_course.pytorch.encoder import Encoder, EncoderLayer, FeedForward, build_encoder, clones
from mlp_course.pytorch.language import LanguageModel
from mlp_course.pytorch.lsuv import lsuv_init
from mlp_course.pytorch.mlp import MLP, LinearBlock
from mlp_course.pytorch.normalization import BatchNorm1d, LayerNorm, RMSNorm
from mlp_course.pytorch.rotary import Rotary
from mlp_course.pytorch.step import train_step
from mlp_course.pytorch.training import evaluate, fit, predict, predict_proba
from mlp_course.sequences import padding_mask

__all__ = [
    "MLP",
    "LinearBlock",
    "BatchNorm1d",
    "LayerNorm",
    "RMSNorm",
    "lsuv_init",
    "Distort",
    "choose_device",
    "train_step",
    "fit",
    "evaluate",
    "predict",
    "predict_proba",
    "DivergenceError",
    "Embeddings",
    "PositionalEncoding",
    "padding_mask",
    "causal_mask",
    "scaled_dot_product_attention",
    "Rotary",
    "MultiHeadAttention",
    "FeedForward",
    "EncoderLayer",
    "clones",
    "Encoder",
    "build_encoder",
    "as_builtin",
    "Bert",
    "BertConfig",
    "LanguageModel",
]
