"""A float64 network library made of backward closures, parameter discovery and einsum."""

import copy
import itertools
import math
from collections import deque
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

_NO_LABEL = -100

# Stage 1: layers, a loss and a loop


class Parameter:
    __slots__ = ("grad", "value")

    def __init__(self, value):
        self.value, self.grad = value, np.zeros(np.shape(value))


def _discover(thing):
    if isinstance(thing, (list, tuple)):
        for item in thing:
            yield from _discover(item)
    elif isinstance(thing, Parameter):
        yield thing
    elif hasattr(thing, "parameters"):
        yield from thing.parameters()


class _Node:
    """A layer whose `_trace` returns the output and a closure that pulls a gradient back."""

    def forward(self, x, training=False, *extra, **context):
        y, self._pull = self._trace(x, training, *extra, **context)
        return y

    def backward(self, grad):
        return self._pull(grad)

    def parameters(self):
        return list(_discover(list(vars(self).values())))

    def __getstate__(self):
        return {name: item for name, item in vars(self).items() if name != "_pull"}


def _rows(array):
    return array.reshape(-1, array.shape[-1])


def _chain(steps, x, training):
    """Trace pairs of a layer and its keyword arguments, one after another."""
    for layer, context in steps:
        x = layer.forward(x, training=training, **context)
    return x, partial(reduce, lambda g, step: step[0].backward(g), steps[::-1])


def _log_softmax(z):
    z = z - z.max(axis=-1, keepdims=True)
    return z - np.log(np.exp(z).sum(axis=-1, keepdims=True))


class Linear(_Node):
    def __init__(self, n_in, n_out, rng):
        self.kernel = Parameter(rng.normal(scale=n_in**-0.5, size=(n_out, n_in)))
        self.offset = Parameter(np.zeros(n_out))

    def _trace(self, x, training):
        def pull(g):
            self.kernel.grad = np.einsum("no,ni->oi", _rows(g), _rows(x), optimize=True)
            self.offset.grad = np.einsum("no->o", _rows(g))
            return np.tensordot(g, self.kernel.value, 1)

        return np.tensordot(x, self.kernel.value, (-1, -1)) + self.offset.value, pull


class ReLU(_Node):
    def _trace(self, x, training):
        return x.clip(min=0), lambda g: np.where(x > 0, g, 0.0)


class Sequential(_Node):
    def __init__(self, *layers):
        self.links = layers

    def _trace(self, x, training):
        return _chain([(link, {}) for link in self.links], x, training)


def cross_entropy(logits, labels):
    log_p = _log_softmax(np.asarray(logits, dtype=float))
    counted = (labels != _NO_LABEL)[..., None]
    target = labels[..., None] == np.arange(log_p.shape[-1])
    count = max(counted.sum(), 1)
    return float(-log_p[target].sum() / count), (np.exp(log_p) - target) * counted / count


class SGD:
    def __init__(self, parameters, lr):
        self._owned, self.lr = tuple(parameters), lr

    def step(self):
        for p in self._owned:
            p.value = p.value - self.lr * p.grad


def _batches(n, epochs, size, rng):
    for _ in range(epochs):
        yield from np.split(rng.random(n).argsort(), range(size, n, size))


def train(model, optimizer, x, y, epochs, size, rng):
    def learn(rows):
        loss, grad = cross_entropy(model.forward(x[rows], training=True), y[rows])
        model.backward(grad)
        optimizer.step()
        return loss

    return [learn(rows) for rows in _batches(len(x), epochs, size, rng)]


# Stage 2: what depth needs


def he(n_out, n_in, rng):
    bound = math.sqrt(6 / n_in)
    return rng.uniform(-bound, bound, (n_out, n_in))


def orthogonal(n_out, n_in, gain, rng):
    left, _, right = np.linalg.svd(rng.normal(size=(n_out, n_in)), full_matrices=False)
    return gain * left @ right


class Dropout(_Node):
    def __init__(self, rate, rng):
        self.keep, self.source = 1 - rate, rng

    def _trace(self, x, training):
        gate = self.source.binomial(1, self.keep, x.shape) / self.keep if training else 1.0
        return x * gate, lambda g: g * gate


class _Norm(_Node):
    def __init__(self, features, eps=1e-5):
        self.gain, self.shift = Parameter(np.ones(features)), Parameter(np.zeros(features))
        self.floor = eps

    def _standardize(self, x, centre, variance, axis):
        mean = partial(np.mean, axis=axis, keepdims=True)
        spread = np.sqrt(variance + self.floor)
        unit = (x - centre) / spread

        def pull(g):
            self.gain.grad = np.einsum("nf,nf->f", _rows(g), _rows(unit))
            self.shift.grad = np.einsum("nf->f", _rows(g))
            g = g * self.gain.value
            return (g - mean(g) - unit * mean(g * unit)) / spread

        return unit * self.gain.value + self.shift.value, pull


class LayerNorm(_Norm):
    def _trace(self, x, training):
        return self._standardize(x, x.mean(-1, keepdims=True), x.var(-1, keepdims=True), -1)


class BatchNorm(_Norm):
    def __init__(self, features, eps=1e-5):
        super().__init__(features, eps)
        self.history = np.stack([np.zeros(features), np.ones(features)])

    def _trace(self, x, training):
        if not training:
            return self._standardize(x, *self.history, 0)
        self.history += (np.stack([x.mean(0), x.var(0, ddof=1)]) - self.history) / 10
        return self._standardize(x, x.mean(0), x.var(0), 0)


# Stage 3: better steps


@dataclass
class _Average:
    """An exponential average, corrected for its start at zero."""

    memory: float
    total: float = 0.0
    weight: float = 0.0

    def __call__(self, new):
        self.total = self.memory * self.total + (1 - self.memory) * new
        self.weight = self.memory * self.weight + (1 - self.memory)
        return self.total / self.weight


class AdamW:
    def __init__(self, parameters, lr, weight_decay=0.01):
        self.lr, self._decay = lr, weight_decay
        self._slots = [(p, _Average(0.9), _Average(0.999)) for p in parameters]

    def step(self):
        for p, first, second in self._slots:
            direction = first(p.grad) / (np.sqrt(second(p.grad**2)) + 1e-8)
            p.value = p.value - self.lr * (direction + self._decay * p.value)


def warmup_cosine(step, total, warmup):
    if step < warmup:
        return (step + 1) / (warmup + 1)
    return math.cos(math.pi / 2 * (step - warmup) / (total - warmup)) ** 2


def clip(parameters, max_norm):
    length = math.hypot(*(np.linalg.norm(p.grad) for p in parameters))
    if length > max_norm:
        for p in parameters:
            p.grad = p.grad * (max_norm / length)
    return length


class Scheduled:
    def __init__(self, optimizer, parameters, total, warmup, max_norm):
        peak = optimizer.lr
        self._inner, self._clip = optimizer, partial(clip, list(parameters), max_norm)
        self._rates = (peak * warmup_cosine(t, total, warmup) for t in itertools.count())

    def step(self):
        self._clip()
        self._inner.lr = next(self._rates)
        self._inner.step()


# Stage 4: attention

_contract = partial(np.einsum, optimize=True)


class Embedding(_Node):
    def __init__(self, vocab_size, d, rng):
        self.lexicon = Parameter(rng.normal(size=(vocab_size, d)))

    def _trace(self, ids, training):
        def pull(g):
            uses = np.equal.outer(np.arange(len(self.lexicon.value)), ids.ravel())
            self.lexicon.grad = uses @ _rows(g)

        return self.lexicon.value.take(ids, axis=0), pull


def _phasors(length, width):
    """Return exp(i t w) for each position t and each frequency w of that width."""
    return np.exp(1j * np.outer(np.arange(length), 1e4 ** (-np.arange(0, width, 2) / width)))


class Positions(_Node):
    def _trace(self, x, training):
        _, length, d = x.shape
        waves = _phasors(length, d)
        return x + np.dstack([waves.imag, waves.real]).reshape(length, -1)[:, :d], lambda g: g


def padding_mask(ids):
    return np.expand_dims(ids.astype(bool), (1, 2))


class Attention(_Node):
    def __init__(self, query, key, value, output, heads):
        self.readers, self.writer, self.n_heads = (query, key, value), output, heads

    def _trace(self, x, training, mask=None):
        split = (*x.shape[:2], self.n_heads, -1)
        q, k, v = (r.forward(x, training=training).reshape(split) for r in self.readers)
        scale = q.shape[-1] ** -0.5
        scores = _contract("bqhf,bkhf->bhqk", q, k) * scale
        if mask is not None:
            scores = np.where(mask, scores, -np.inf)
        p = np.exp(_log_softmax(scores))
        mixed = _contract("bhqk,bkhf->bqhf", p, v).reshape(x.shape)

        def pull(g):
            g = self.writer.backward(g).reshape(split)
            g_p = _contract("bqhf,bkhf->bhqk", g, v)
            g_s = p * (g_p - (g_p * p).sum(-1, keepdims=True)) * scale
            parts = (
                _contract("bhqk,bkhf->bqhf", g_s, k),
                _contract("bhqk,bqhf->bkhf", g_s, q),
                _contract("bhqk,bqhf->bkhf", p, g),
            )
            return sum(r.backward(part.reshape(x.shape)) for r, part in zip(self.readers, parts))

        return self.writer.forward(mixed, training=training), pull


class TokenModel(_Node):
    def __init__(self, embed, body, head, make_mask):
        self.stages, self.masker = (embed, body, head), make_mask

    def _trace(self, ids, training):
        contexts = {}, {"mask": self.masker(ids)}, {}
        return _chain(list(zip(self.stages, contexts)), ids, training)


# Stage 5: the encoder


class _Residual(_Node):
    def __init__(self, branch, norm, norm_first):
        self.branch, self.norm, self.before = branch, norm, norm_first

    def _trace(self, x, training, **context):
        norm = [(self.norm, {})]
        inside, outside = (norm, []) if self.before else ([], norm)
        update, pull_inside = _chain([*inside, (self.branch, context)], x, training)
        y, pull_outside = _chain(outside, x + update, training)

        def pull(g):
            g = pull_outside(g)
            return g + pull_inside(g)

        return y, pull


class EncoderLayer(_Node):
    def __init__(self, attention, feed_forward, d, norm_first=True, eps=1e-5):
        self.mix = _Residual(attention, LayerNorm(d, eps), norm_first)
        self.think = _Residual(feed_forward, LayerNorm(d, eps), norm_first)

    def _trace(self, x, training, mask=None):
        return _chain([(self.mix, {"mask": mask}), (self.think, {})], x, training)


def clones(layer, N):
    return list(map(copy.deepcopy, itertools.repeat(layer, N)))


class Encoder(_Node):
    def __init__(self, layers):
        self.floors = tuple(layers)

    def _trace(self, x, training, mask=None):
        return _chain([(floor, {"mask": mask}) for floor in self.floors], x, training)


def _block(d, heads, d_ff, rng, activation=ReLU, wrap=lambda layer: layer, **options):
    query, key, value, output = (Linear(d, d, rng) for _ in range(4))
    attention = Attention(wrap(query), wrap(key), value, output, heads)
    mlp = Sequential(Linear(d, d_ff, rng), activation(), Linear(d_ff, d, rng))
    return EncoderLayer(attention, mlp, d, **options)


def encoder_layer(d, heads, d_ff, rng):
    return _block(d, heads, d_ff, rng)


# Stage 6: a published model

_BERT_PARTS = (
    "attention.self.query",
    "attention.self.key",
    "attention.self.value",
    "attention.output.dense",
    "attention.output.LayerNorm",
    "intermediate.dense",
    "output.dense",
    "output.LayerNorm",
)


class GELU(_Node):
    def _trace(self, x, training):
        tails = np.fromiter(map(math.erfc, (-x / math.sqrt(2)).flat), float, x.size)
        return x * tails.reshape(x.shape) / 2, None


def load(layer, arrays):
    slots = layer.parameters()
    wanted, given = [p.value.shape for p in slots], [np.shape(a) for a in arrays]
    if wanted != given:
        raise ValueError(f"expected the shapes {wanted}, and got {given}")
    for p, array in zip(slots, arrays):
        p.value = np.array(array, dtype=float)
    return layer


def bert(weights, heads, ids):
    def fill(layer, prefix, parts):
        names = itertools.product(parts, ("weight", "bias"))
        return load(layer, [weights[f"{prefix}.{part}.{kind}"] for part, kind in names])

    word, place, segment = (
        weights[f"embeddings.{kind}_embeddings.weight"]
        for kind in ("word", "position", "token_type")
    )
    x = word[ids].astype(float) + place[: ids.shape[1]] + segment[0]
    x = fill(LayerNorm(x.shape[-1], 1e-12), "embeddings", ["LayerNorm"]).forward(x)
    for prefix in map("encoder.layer.{}".format, itertools.count()):
        widening = weights.get(f"{prefix}.intermediate.dense.weight")
        if widening is None:
            return x
        d_ff, d = widening.shape
        block = _block(d, heads, d_ff, np.random.default_rng(0), GELU, norm_first=False, eps=1e-12)
        x = fill(block, prefix, _BERT_PARTS).forward(x, mask=padding_mask(ids))


def sentence_vectors(hidden, ids):
    totals = np.einsum("btd,bt->bd", hidden, ids != 0)
    return totals / np.linalg.norm(totals, axis=1, keepdims=True)


def search(queries, documents, k):
    return np.argsort(-np.einsum("qd,nd->qn", queries, documents), kind="stable")[:, :k]


# Stage 7: writing text


class Rotary(_Node):
    def __init__(self, heads):
        self.n_heads = heads

    def _turn(self, x, phasors):
        a, b = np.split(x.reshape(*x.shape[:2], self.n_heads, -1), 2, axis=-1)
        z = (a + 1j * b) * phasors[:, None]
        return np.concatenate([z.real, z.imag], axis=-1).reshape(x.shape)

    def _trace(self, x, training):
        phasors = _phasors(x.shape[1], x.shape[2] // self.n_heads)
        return self._turn(x, phasors), lambda g: self._turn(g, phasors.conj())


def causal_mask(ids):
    steps = np.arange(ids.shape[1])
    return np.greater_equal.outer(steps, steps)[None, None]


def language_model(vocab_size, d, heads, d_ff, N, rng):
    def turned(layer):
        return Sequential(layer, Rotary(heads))

    body = Encoder([_block(d, heads, d_ff, rng, wrap=turned) for _ in range(N)])
    head = Sequential(LayerNorm(d), Linear(d, vocab_size, rng))
    return TokenModel(Embedding(vocab_size, d, rng), body, head, causal_mask)


def sample(logits, temperature, top_k, rng):
    """Draw by the Gumbel-max trick, which needs no softmax."""
    best = np.argsort(logits)[-top_k:]
    return int(best[np.argmax(logits[best] / temperature + rng.gumbel(size=len(best)))])


def generate(model, prompt, n, window, temperature, top_k, rng):
    recent, written = deque(prompt, maxlen=window), []
    while len(written) < n:
        logits = model.forward(np.array([recent]), training=False)[0, -1]
        written.append(sample(logits, temperature, top_k, rng))
        recent.append(written[-1])
    return written
