"""Both encoders against `nn.TransformerEncoder`, and the usual faults ruled out."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from mlp_course import bridge, data, pytorch, scratch
from mlp_course._shared.bert_config import BertConfig
from mlp_course.pytorch.builtin import builtin_names

EXACT = {"rtol": 0, "atol": 1e-10}


def run(model, x, *mask):
    """Call a layer of either half on NumPy arrays."""
    if isinstance(model, scratch.Layer):
        return model(x, *mask)
    return model(*map(torch.tensor, (x, *mask))).detach().numpy()


@pytest.mark.parametrize("norm_first", [True, False])
@pytest.mark.parametrize("masks", ["none", "padding", "causal", "both"])
@given(
    heads=st.integers(1, 3),
    N=st.integers(1, 3),
    activation=st.sampled_from(["relu", "gelu"]),
    final_norm=st.booleans(),
    seed=st.integers(0, 2**32),
)
def test_outputs_and_all_gradients(norm_first, masks, heads, N, activation, final_norm, seed):
    rng, options = np.random.default_rng(seed), (0.0, activation, norm_first, final_norm)
    ours = scratch.build_encoder(4 * heads, heads, 7, N, *options, seed=seed).astype(np.float64)
    for p in ours.parameters():
        p.value += rng.normal(0, 0.1, p.value.shape)
    net = pytorch.build_encoder(4 * heads, heads, 7, N, *options).double()
    bridge.copy_weights(ours, net)
    builtin = pytorch.as_builtin(net)

    real = np.arange(5) < np.array([[5], [2], [1]])
    mask, theirs = np.ones((1, 1, 1, 1), bool), {}
    if masks in ("padding", "both"):
        mask, theirs["src_key_padding_mask"] = scratch.padding_mask(real), torch.tensor(~real)
    if masks in ("causal", "both"):
        mask, theirs["mask"] = mask & scratch.causal_mask(5), ~pytorch.causal_mask(5)[0, 0]
    mask = [] if masks == "none" else [mask]
    x, upstream = rng.normal(size=(2, 3, 5, 4 * heads))
    a, b = (torch.tensor(x, requires_grad=True) for _ in range(2))
    output, expected = net(a, *map(torch.tensor, mask)), builtin(b, **theirs)
    for result in (output, expected):
        result.backward(torch.tensor(upstream))

    assert_allclose([ours(x, *mask), output.detach()], [expected.detach()] * 2, **EXACT)
    assert_allclose([ours.backward(upstream), a.grad], [b.grad] * 2, **EXACT)
    names = [name for name, _ in net.named_parameters()]
    for model in (ours, net):
        grads = builtin_names(
            {n: torch.as_tensor(p.grad) for n, p in zip(names, model.parameters())}
        )
        for name, p in builtin.named_parameters():
            assert_allclose(grads[name], p.grad, **EXACT)


@pytest.mark.parametrize("norm_first", [True, False])
def test_numpy_gradients_from_ids_with_dropout(norm_first):
    model = scratch.Sequential(
        scratch.Embeddings(6, 4, seed=0),
        scratch.PositionalEncoding(6, 0.2, seed=0),
        scratch.build_encoder(6, 2, 5, 1, 0.2, norm_first=norm_first, seed=0),
    )
    ids = np.array([[1, 1, 3], [0, 1, 3]])
    assert scratch.check_gradients(model, ids)
    model.backward(output := model(ids))
    assert {a.dtype.name for a in [output, *(p.grad for p in model.parameters())]} == {"float32"}


def test_numpy_bert_gradients():
    assert scratch.check_gradients(
        scratch.Bert(BertConfig(4, 2, 5, 1, 6, 3)), [[1, 5, 0], [2, 2, 3]]
    )


def test_padding_never_changes_a_real_position(half, rng):
    encoder = half.module.build_encoder(8, 2, 16, 2, seed=0)
    x = rng.standard_normal((1, 7, 8), np.float32)
    x[:, 3:] *= 1e4
    mask = scratch.padding_mask(np.array([[5, 5, 5, 0, 0, 0, 0]]))
    assert_allclose(run(encoder, x, mask)[:, :3], run(encoder, x[:, :3]), atol=1e-5)


def test_six_layers_of_512_share_nothing(half):
    m = half.module
    layer = m.EncoderLayer(512, m.MultiHeadAttention(512, 8), m.FeedForward(512, 2048, 0.1))
    encoder = m.Encoder(layer, 6).eval()
    weights = half.weights(encoder)
    assert sum(w.size for w in weights) == 18_915_328
    assert_array_equal(weights[0], weights[16])
    every = [*encoder.parameters(), *layer.parameters()]
    assert len({p.value.ctypes.data if half.is_numpy else p.data_ptr() for p in every}) == len(
        every
    )
    x = run(m.Embeddings(d_model=512, vocab_size=1000), np.array([[1, 2, 3, 4], [5, 6, 7, 999]]))
    assert run(encoder, run(m.PositionalEncoding(512, 0.1, 60), x)).shape == (2, 4, 512)


def test_the_builder_draws_each_layer_anew(half):
    first, again = (half.weights(half.module.build_encoder(4, 2, 4, 2, seed=3)) for _ in range(2))
    assert_array_equal(first[16], again[16])
    assert not np.allclose(first[0], first[16])


def test_numpy_clones_drop_different_units():
    a, b = scratch.clones(scratch.Dropout(0.5, seed=0), 2)
    assert not np.array_equal(a(np.ones(99)), b(np.ones(99)))


def test_a_sequence_that_is_all_padding(half, rng):
    attention = half.module.MultiHeadAttention(4, 2)
    x, mask = (
        rng.standard_normal((2, 3, 4), np.float32),
        scratch.padding_mask(np.diag([1, 0, 0])[:2]),
    )
    if half.is_numpy:
        attention.backward(attention(x, mask))
    else:
        attention(torch.tensor(x), torch.tensor(mask)).square().sum().backward()
    assert_array_equal(attention.weights[1], 0)
    assert_array_equal(attention.weights[0].sum(-1), 1)
    assert all(np.isfinite(np.asarray(p.grad)).all() for p in attention.parameters())


def test_masks_in_float16(rng):
    q, mask = rng.normal(0, 5, (1, 1, 3, 4)).astype(np.float16), scratch.causal_mask(3)
    in_torch = pytorch.scaled_dot_product_attention(*map(torch.tensor, (q, q, q, mask)))[1].numpy()
    for weights in (scratch.attention_weights(q, q, mask), in_torch):
        assert weights.dtype == np.float16
        assert_allclose(weights.sum(-1), 1, atol=2e-3)
        assert not weights[~mask].any()


@pytest.mark.parametrize(
    ("mask", "message"),
    [
        (np.zeros((2, 1, 4, 4), np.float32), "True means 'may attend'"),
        (np.ones((2, 1, 1, 4), int), "mask == 1"),
        (np.ones((4, 4), bool), "four axes"),
        (np.ones((2, 1, 1, 3), bool), "does not broadcast"),
    ],
)
def test_ambiguous_masks_are_refused(half, mask, message):
    with pytest.raises(ValueError, match=message):
        run(half.module.build_encoder(4, 2, 4, 1), np.ones((2, 4, 4), np.float32), mask)


def test_positions_with_an_odd_width(half):
    table = run(half.module.PositionalEncoding(3), np.zeros((1, 3, 3)))[0]
    assert_allclose(table[2], [np.sin(2), np.cos(2), np.sin(2 / 10_000 ** (2 / 3))], **EXACT)


def test_clear_errors(half):
    m = half.module
    for message, action in [
        (
            "does not divide d_model=10. Choose from: 1, 2, 5, 10",
            lambda: m.MultiHeadAttention(10, 3),
        ),
        ("from 0 to 4; got 5", lambda: run(m.Embeddings(4, 5), np.array([[5]]))),
        ("from 0 to 4; got -1", lambda: run(m.Embeddings(4, 5), np.array([[-1]]))),
        ("must be integers", lambda: run(m.Embeddings(4, 5), np.ones((1, 1)))),
        (
            "3 tokens is longer than max_len=2",
            lambda: run(m.PositionalEncoding(4, 0, 2), np.ones((1, 3, 4))),
        ),
        ("N must be", lambda: m.build_encoder(4, 2, 4, 0)),
        (
            "its attention has 8",
            lambda: m.EncoderLayer(4, m.MultiHeadAttention(8, 2), m.FeedForward(4, 4)),
        ),
    ]:
        with pytest.raises(ValueError, match=message):
            action()


def test_fit_takes_token_ids_and_a_label_per_position(half):
    x, y = data.reversals(64, seed=0)
    assert all(list(a[a > 0][::-1]) == list(b[b > 0]) for a, b in zip(x, y))
    embed = half.module.Embeddings(10, 10)
    history = half.fit(embed, (x, x), (x, x), lr=1, epochs=50)
    assert history.val_accuracy[-1] == 1
    assert_array_equal(half.module.predict(embed, x), x)


def test_twins_have_the_same_names():
    config = BertConfig(4, 2, 5, 2, 6, 3)
    ours, theirs = scratch.Bert(config), pytorch.Bert(config)
    ours(np.ones((1, 3), int))
    # A NumPy table is the parameter itself, and PyTorch's is a module that holds it.
    modules = [name for name, _ in theirs.named_modules() if name not in ("", "encoder.layers")]
    assert modules == [n for n, part in ours.walk() if not n.endswith(("weight", "bias"))]
    names = [name.replace("table.weight", "table") for name, _ in theirs.named_parameters()]
    assert names == list(ours.named_parameters())


@pytest.mark.parametrize("part", ["attention", "feed_forward", "norm1", "norm2", "dropout"])
def test_swapping_a_sublayer_takes_effect(half, part, rng):
    m, x = half.module, rng.standard_normal((2, 3, 8), np.float32)
    encoder = m.build_encoder(8, 2, 16, 1, seed=0)
    before = run(encoder, x)
    new = {
        "attention": m.MultiHeadAttention(8, 4),
        "feed_forward": m.FeedForward(8, 5),
        "dropout": (scratch if half.is_numpy else torch.nn).Dropout(0.5),
    }.get(part, m.LayerNorm(8, eps=1.0))
    setattr(encoder.layers[0], part, new)
    assert not np.allclose(run(encoder, x), before, atol=1e-3)
    if half.is_numpy:
        assert scratch.check_gradients(encoder, x, mask=scratch.causal_mask(3))
