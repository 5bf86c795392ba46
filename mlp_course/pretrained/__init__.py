"""Published weights and tokenizers, loaded into either half. Needs the `pretrained` extra."""

from mlp_course.pretrained.files import MINILM, SMOLLM2, ModelUnavailableError, locate
from mlp_course.pretrained.tokenizer import Encoded, Tokenizer
from mlp_course.pretrained.weights import load_pytorch, load_scratch

__all__ = [
    "MINILM",
    "SMOLLM2",
    "load_pytorch",
    "load_scratch",
    "Tokenizer",
    "Encoded",
    "locate",
    "ModelUnavailableError",
]
