"""The later options of the encoder, against PyTorch's own functions."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from mlp_course import bridge, pytorch, scratch

EXACT = {"rtol": 0, "atol": 1e-10}


def turned(x, base):
    """Rotary positions as products of complex numbers."""
    length, d = x.shape[-2:]
    angle = torch.outer(
        torch.arange(length).double(), base ** -(torch.arange(0, d, 2).double() / d)
    )
    z = torch.complex(*x.chunk(2, -1)) * torch.polar(torch.ones_like(angle), angle)
    return torch.cat([z.real, z.imag], -1)


def by_builtins(layer, x):
    """One pre-norm layer with all the options, from `torch.nn.functional` alone."""

    def norm(module, x):
        return F.rms_norm(x, x.shape[-1:], module.weight, module.eps)

    a, f, h = layer.attention, layer.feed_forward, norm(layer.norm1, x)
    q, k, v = (m(h).unflatten(-1, (-1, a.d_k)).transpose(1, 2) for m in (a.query, a.key, a.value))
    q, k = turned(norm(a.query_norm, q), 50.0), turned(norm(a.key_norm, k), 50.0)
    heads = F.scaled_dot_product_attention(q, k, v, is_causal=True, enable_gqa=True)
    x = x + a.output(heads.transpose(1, 2).flatten(2))
    h = norm(layer.norm2, x)
    return x + f.output(F.silu(f.hidden.linear(h)) * f.up(h))


def assert_same_passes(ours, theirs, x, rng, run=None, mask=()):
    for p in ours.parameters():
        p.value += rng.normal(0, 0.2, p.value.shape)
    bridge.copy_weights(ours, theirs)
    t = torch.tensor(x, requires_grad=x.dtype.kind == "f")
    expected = run(t) if run else theirs(t, *map(torch.tensor, mask))
    upstream = rng.normal(size=expected.shape)
    theirs.zero_grad()
    expected.backward(torch.tensor(upstream))
    assert_allclose(ours(x, *mask), expected.detach(), **EXACT)
    grad = ours.backward(upstream)
    if t.requires_grad:
        assert_allclose(grad, t.grad, **EXACT)
    for p, q in zip(ours.parameters(), theirs.parameters(), strict=True):
        assert_allclose(p.grad, q.grad, **EXACT)


@pytest.mark.parametrize("twin", [pytorch.RMSNorm, torch.nn.RMSNorm])
def test_rmsnorm(twin, rng):
    ours = scratch.RMSNorm(7, 1e-3, np.float64)
    assert_same_passes(ours, twin(7, 1e-3).double(), rng.normal(1, 2, (3, 5, 7)), rng)


def test_rotary(rng):
    x, twin = rng.normal(size=(3, 5, 6)), pytorch.Rotary(50)
    for run in (twin, lambda t: turned(t, 50.0)):
        assert_same_passes(scratch.Rotary(50), twin, x, rng, run)
    scores = [(q := scratch.Rotary()(x, start)) @ q.mT for start in (0, 1000)]
    assert_allclose(*scores, **EXACT)


@pytest.mark.parametrize("kv_heads", [1, 2, 6])
def test_a_layer_with_every_option_against_the_builtins(kv_heads, rng):
    options = {"activation": "swiglu", "norm": "rms", "rotary": 50, "qk_norm": True, "bias": False}
    ours, theirs = (
        m.build_encoder(24, 6, 7, 1, kv_heads=kv_heads, **options).layers[0]
        for m in (scratch, pytorch)
    )
    x, mask, theirs = rng.normal(size=(3, 5, 24)), [scratch.causal_mask(5)], theirs.double()
    assert_same_passes(
        ours.astype(np.float64), theirs, x, rng, lambda t: by_builtins(theirs, t), mask
    )


@given(
    options=st.fixed_dictionaries({
        "activation": st.sampled_from(["gelu", "swiglu"]),
        "norm": st.sampled_from(["layer", "rms"]),
        "kv_heads": st.sampled_from([None, 1, 3]),
        **dict.fromkeys(["rotary", "qk_norm", "bias", "norm_first"], st.booleans()),
    }),
    style=st.sampled_from([{}, {"window": 3}, {"pad_id": 0}, {"causal": False, "pad_id": 0}]),
    tied=st.booleans(),
    seed=st.integers(0, 2**32),
)  # fmt: skip
def test_any_language_model_matches_its_twin(options, style, tied, seed):
    rng = np.random.default_rng(seed)
    ours, theirs = (
        m.LanguageModel(
            11, m.build_encoder(12, 3, 7, 2, seed=0, **options), tied=tied, seed=0, **style
        )
        for m in (scratch, pytorch)
    )
    ids = rng.integers(11, size=(3, 5))
    ours.backward(logits := ours(ids))
    assert {a.dtype.name for a in [logits, *(p.grad for p in ours.parameters())]} == {"float32"}
    assert_same_passes(ours.astype(np.float64), theirs.double(), ids, rng)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"kv_heads": 3}, "must divide heads=4"),
        ({"rotary": True}, "a head has 3 features"),
        ({"norm": "batch"}, "Choose from: layer, rms"),
    ],
)
def test_bad_options(half, options, words):
    with pytest.raises(ValueError, match=words):
        half.module.build_encoder(12, 4, 8, 1, **options)


def test_the_builtin_encoder_cannot_stand_in():
    with pytest.raises(ValueError, match="layer of 2017"):
        pytorch.as_builtin(pytorch.build_encoder(8, 2, 8, 1, rotary=True))
