"""The checks of the workshop: what passes, what does not, and what is named."""

import ast

import numpy as np
import pytest
import torch

from mlp_course import scratch
from mlp_course.workshop import reference, texts
from mlp_course.workshop.judging import is_borrowed, judge_stage
from mlp_course.workshop.library import from_source
from mlp_course.workshop.pieces import set_parameters
from mlp_course.workshop.stages import STAGES, published

each_stage = pytest.mark.parametrize("stage", STAGES)


@each_stage
def test_the_reference_passes_and_is_known_for_what_it_is(stage):
    library = from_source(texts.reference())
    for seed in range(3):
        verdicts = judge_stage(library, stage, seed)
        assert all(verdicts), verdicts[-1]
    assert [v.name for v in verdicts] == [
        d.name for d in texts.definitions(texts.stage_text(stage))
    ]
    assert is_borrowed(library, stage) and not library.problems


@each_stage
def test_the_starter_passes_no_piece(stage):
    library = from_source(texts.starter())
    (verdict,) = judge_stage(library, stage)
    assert verdict.status == "not attempted" and not is_borrowed(library, stage)


@each_stage
def test_each_stub_is_not_attempted_even_when_all_else_is_done(stage):
    for piece in texts.definitions(texts.stage_text(stage)):
        last = judge_stage(from_source(f"{texts.reference()}\n{texts.stub(piece)}"), stage)[-1]
        assert (last.name, last.status) == (piece.name, "not attempted"), last


@each_stage
def test_each_planted_mistake_stops_the_check_at_its_piece_and_is_named(stage):
    library, planted = from_source(""), 0
    for piece in STAGES[stage]:
        for mistake in piece.mistakes:
            library.module, planted = mistake.answer(), planted + 1
            for seed in range(2):
                last = judge_stage(library, stage, seed)[-1]
                assert (last.name, last.mistake) == (piece.name, mistake.id), last
    assert planted >= 3


def test_the_reference_imports_only_numpy_and_the_standard_library():
    imports = [n for n in ast.walk(ast.parse(texts.reference())) if "Import" in type(n).__name__]
    assert list(map(ast.unparse, imports)) == ["import copy", "import math", "import numpy as np"]


@pytest.mark.parametrize("norm_first", [True, False])
def test_the_references_encoder_is_the_packages(norm_first):
    """The checks compare with the reference, so it is held to code that is matched to PyTorch."""
    rng = np.random.default_rng(0)
    ours = reference.encoder_layer(12, 3, 7, rng)
    ours.norm_first = norm_first
    ours.attention.inputs = (
        *(reference.Sequential(f, reference.Rotary(3)) for f in ours.attention.inputs[:2]),
        ours.attention.inputs[2],
    )
    theirs = scratch.build_encoder(
        12, 3, 7, 1, norm_first=norm_first, final_norm=False, rotary=True
    )
    (x, grad), mask = rng.normal(size=(2, 2, 5, 12)), reference.causal_mask(np.ones((2, 5)))
    results = [
        [layer.forward(x, *more), layer.backward(grad), *(p.grad for p in layer.parameters())]
        for layer, more in [(set_parameters(ours), (True, mask)), (set_parameters(theirs), (mask,))]
    ]
    for a, b in zip(*results, strict=True):
        np.testing.assert_allclose(a, b, atol=1e-5)


def test_the_references_batchnorm_and_adamw_are_pytorchs():
    ours, theirs = reference.BatchNorm(3), torch.nn.BatchNorm1d(3).double()
    optimizers = (
        reference.AdamW(ours.parameters(), 0.1),
        torch.optim.AdamW(theirs.parameters(), 0.1),
    )
    for x in np.random.default_rng(0).normal(size=(5, 7, 3)):
        labels, t = np.array([0, 1, 2, -100, 1, 0, 2]), torch.tensor(x, requires_grad=True)
        grad_x = ours.backward(reference.cross_entropy(ours.forward(x, True), labels)[1])
        optimizers[1].zero_grad()
        torch.nn.functional.cross_entropy(theirs(t), torch.tensor(labels)).backward()
        np.testing.assert_allclose(grad_x, t.grad, atol=1e-5)
        for optimizer in optimizers:
            optimizer.step()
    np.testing.assert_allclose(ours.forward(x), theirs.eval()(t).detach(), atol=1e-5)


def test_the_references_bert_is_that_of_transformers():
    from transformers import BertConfig, BertModel

    weights, ids = published.tiny_bert(12, 11, 2), np.array([[3, 1, 4, 0], [2, 2, 1, 4]])
    sizes = {"vocab_size": 5, "hidden_size": 12, "num_hidden_layers": 2, "num_attention_heads": 3}
    config = BertConfig(**sizes, intermediate_size=11, max_position_embeddings=20)
    model = BertModel(config).double().eval()
    tensors = {name: torch.tensor(array) for name, array in weights.items()}
    assert not model.load_state_dict(tensors, strict=False).missing_keys
    expected = model(torch.tensor(ids), torch.tensor(ids != 0)).last_hidden_state.detach()
    np.testing.assert_allclose(reference.bert(weights, 3, ids), expected, atol=1e-5)
