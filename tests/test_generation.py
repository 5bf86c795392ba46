import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal

from mlp_course import scratch
from mlp_course.generation import sample

MODERN = {"activation": "swiglu", "norm": "rms", "rotary": True, "qk_norm": True, "kv_heads": 2}
each_model = pytest.mark.parametrize(
    ("options", "window"),
    [({}, None), (MODERN, None), (MODERN, 4)],
    ids=["2017", "modern", "window"],
)


def build(half, options, **more):
    encoder = half.module.build_encoder(16, 4, 24, 2, dropout=0.3, seed=0, **options)
    model = half.module.LanguageModel(13, encoder, tied=True, seed=0, **more)
    return model.astype(np.float64) if half.is_numpy else model.double()


def logits(model, ids):
    return (
        model(ids)
        if isinstance(model, scratch.Layer)
        else model(torch.tensor(ids)).detach().numpy()
    )


@each_model
def test_no_position_sees_a_later_one(half, options, window, rng):
    model, ids = build(half, options, window=window).eval(), rng.integers(13, size=(2, 9))
    for t in range(9):
        changed = ids.copy()
        changed[:, t] = (ids[:, t] + 1) % 13
        before, after = logits(model, ids), logits(model, changed)
        assert_array_equal(before[:, :t], after[:, :t])
        assert not np.allclose(before[:, t : t + 2], after[:, t : t + 2])


@each_model
def test_the_cache_changes_nothing(half, options, window, rng):
    model, ids = build(half, options, window=window).eval(), rng.integers(13, size=(2, 11))
    with model.caching():
        pieces = [logits(model, part) for part in np.split(ids, [3, 4, 9], axis=1)]
    assert_allclose(np.concatenate(pieces, axis=1), logits(model, ids), rtol=0, atol=1e-10)
    model.train()
    cached, plain = (model.generate([1, 2], 30, seed=0, cache=cache) for cache in (True, False))
    assert cached == plain and len(set(cached)) > 5
    assert all(module.training for module in model.modules())
    assert model.generate([1, 2], 30, seed=0, stop=cached[9]) == cached[: cached.index(cached[9])]


def test_temperature_and_top_k(rng):
    scores = np.log(np.float32([0.1, 0.6, 0.3]))
    for temperature, top_k, expected in [
        (1, None, [0.1, 0.6, 0.3]),
        (0.5, None, np.array([1, 36, 9]) / 46),
        (1, 2, [0, 2 / 3, 1 / 3]),
        (0, None, [0, 1, 0]),
        (1e-6, 99, [0, 1, 0]),
    ]:
        draws = [sample(scores, temperature, top_k, rng) for _ in range(3000)]
        assert_allclose(np.bincount(draws, minlength=3) / 3000, expected, atol=0.03)


@pytest.mark.parametrize(
    ("more", "prompt", "options", "words"),
    [
        ({"causal": False}, [1], {}, "Only a causal model"),
        ({}, "text", {}, "Encode text first"),
        ({}, [], {}, "one or more token ids"),
        ({}, [13], {}, "from 0 to 12"),
        ({}, [1], {"temperature": -1}, "temperature"),
        ({}, [1], {"top_k": 0}, "top_k"),
        ({}, [1], {"stop": "."}, "stop, a token id"),
    ],
)
def test_bad_requests(half, more, prompt, options, words):
    model = build(half, MODERN, **more)
    with pytest.raises(ValueError, match=words):
        model.generate(prompt, 5, **options)
    assert model.past() == 0


def test_long_sequences_are_scored_a_few_at_a_time(half, rng, monkeypatch):
    model, (x, y) = build(half, MODERN).eval(), rng.integers(13, size=(2, 70, 256))
    log_p, forward, tokens = scratch.log_softmax(logits(model, x)), type(model).forward, []

    def counting(self, ids):
        tokens.append(np.prod(ids.shape))
        return forward(self, ids)

    monkeypatch.setattr(type(model), "forward", counting)
    loss = half.module.evaluate(model, (x, y)).loss
    assert_allclose(loss, -np.take_along_axis(log_p, y[..., None], axis=2).mean())
    assert max(tokens) == 8192
