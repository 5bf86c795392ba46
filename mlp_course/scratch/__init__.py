"""Neural networks in NumPy, with every backward pass written by hand."""

from mlp_course._shared.bert_config import BertConfig
from mlp_course.loop import DivergenceError
from mlp_course.scratch import initializers
from mlp_course.scratch.activations import (
    GELU,
    Identity,
    LeakyReLU,
    LogSoftmax,
    ReLU,
    Sigmoid,
    SiLU,
    Softmax,
    Tanh,
    log_softmax,
    sigmoid,
    softmax,
)
from mlp_course.scratch.attention import MultiHeadAttention, attention_weights
from mlp_course.scratch.bert import Bert
from mlp_course.scratch.block import LinearBlock
from mlp_course.scratch.dropout import Dropout
from mlp_course.scratch.embeddings import Embeddings, PositionalEncoding
from mlp_course.scratch.encoder import (
    Encoder,
    EncoderLayer,
    FeedForward,
    Residual,
    build_encoder,
    clones,
)
from mlp_course.scratch.gradcheck import GradientReport, check_gradients
from mlp_course.scratch.language import LanguageModel
from mlp_course.scratch.layer import Layer, Parameter
from mlp_course.scratch.linear import Flatten, Linear
from mlp_course.scratch.losses import (
    binary_cross_entropy,
    cross_entropy,
    mse,
    smoothed_cross_entropy,
)
from mlp_course.scratch.lsuv import lsuv_init
from mlp_course.scratch.mlp import MLP
from mlp_course.scratch.muon import Muon
from mlp_course.scratch.normalization import BatchNorm, LayerNorm, RMSNorm
from mlp_course.scratch.optimizers import SGD, Adam, AdamW, Optimizer, RMSProp, clip_grad_norm
from mlp_course.scratch.rotary import Rotary
from mlp_course.scratch.sequential import Sequential
from mlp_course.scratch.step import train_step
from mlp_course.scratch.training import evaluate, fit, predict, predict_proba
from mlp_course.sequences import causal_mask, padding_mask

__all__ = [
    "MLP",
    "Sequential",
    "Layer",
    "Parameter",
    "Linear",
    "LinearBlock",
    "Flatten",
    "Dropout",
    "BatchNorm",
    "LayerNorm",
    "RMSNorm",
    "ReLU",
    "LeakyReLU",
    "Sigmoid",
    "Tanh",
    "GELU",
    "SiLU",
    "Identity",
    "Softmax",
    "LogSoftmax",
    "sigmoid",
    "softmax",
    "log_softmax",
    "cross_entropy",
    "binary_cross_entropy",
    "smoothed_cross_entropy",
    "mse",
    "initializers",
    "lsuv_init",
    "Optimizer",
    "SGD",
    "RMSProp",
    "Adam",
    "AdamW",
    "Muon",
    "clip_grad_norm",
    "train_step",
    "fit",
    "evaluate",
    "predict",
    "predict_proba",
    "DivergenceError",
    "check_gradients",
    "GradientReport",
    "Embeddings",
    "PositionalEncoding",
    "padding_mask",
    "causal_mask",
    "attention_weights",
    "Rotary",
    "MultiHeadAttention",
    "FeedForward",
    "Residual",
    "EncoderLayer",
    "clones",
    "Encoder",
    "build_encoder",
    "Bert",
    "BertConfig",
    "LanguageModel",
]
