"""The pieces of each stage, in the order in which they are checked."""

from mlp_course.workshop.stages import (
    attention,
    depth,
    encoder,
    layers,
    optimizing,
    published,
    writing,
)

_MODULES = layers, depth, optimizing, attention, encoder, published, writing
STAGES = {number: module.PIECES for number, module in enumerate(_MODULES, start=1)}
