"""A neural network library that needs only NumPy and the standard library.

Every layer has three methods, and none of them changes an array that it is given.

    forward(x, training=False)  returns the output, and remembers what backward will need
    backward(grad)              overwrites its parameters' gradients, and returns that of x
    parameters()                returns a list of its Parameters
"""

import copy
import math
from typing import Any

import numpy as np

# Stage 1: layers, a loss and a loop


class Parameter:
    """A trainable array, `value`, and its gradient, `grad`, which starts as zeros."""

    def __init__(self, value: Any) -> None:
        self.value = np.array(value, np.float32)
        self.grad = np.zeros_like(self.value)


class Linear:
    """x @ W.T + b along the last axis. Parameters: W of shape (n_out, n_in), then b."""

    def __init__(self, n_in: int, n_out: int, rng: Any) -> None:
        self.W = Parameter(rng.normal(0, 1 / math.sqrt(n_in), (n_out, n_in)))
        self.b = Parameter(np.zeros(n_out))

    def forward(self, x: Any, training: bool = False) -> Any:
        self.rows = x.reshape(-1, x.shape[-1])
        return (self.rows @ self.W.value.T + self.b.value).reshape(*x.shape[:-1], -1)

    def backward(self, grad: Any) -> Any:
        delta = grad.reshape(len(self.rows), -1)
        self.W.grad = delta.T @ self.rows
        self.b.grad = delta.sum(axis=0)
        return (delta @ self.W.value).reshape(*grad.shape[:-1], -1)

    def parameters(self) -> Any:
        return [self.W, self.b]


class ReLU:
    """Replace negative entries with zero."""

    def forward(self, x: Any, training: bool = False) -> Any:
        self.on = x > 0
        return x * self.on

    def backward(self, grad: Any) -> Any:
        return grad * self.on

    def parameters(self) -> Any:
        return []


class Sequential:
    """Layers in a row. Parameters: those of each layer in turn."""

    def __init__(self, *layers: Any) -> None:
        self.layers = layers

    def forward(self, x: Any, training: bool = False) -> Any:
        for layer in self.layers:
            x = layer.forward(x, training)
        return x

    def backward(self, grad: Any) -> Any:
        for layer in reversed(self.layers):
            grad = layer.backward(grad)
        return grad

    def parameters(self) -> Any:
        return [p for layer in self.layers for p in layer.parameters()]


def cross_entropy(logits: Any, labels: Any) -> Any:
    """Return the mean loss over the labels that are not -100, and its gradient."""
    shifted = logits - logits.max(axis=-1, keepdims=True)
    log_p = shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
    target = labels[..., None] == np.arange(logits.shape[-1])  # a row of False for -100
    counted = labels[..., None] != -100
    n = int(counted.sum())
    return -float(log_p[target].sum()) / n, (counted * np.exp(log_p) - target) / n


class SGD:
    """Plain gradient descent. The rate is the attribute `lr`, which may be changed."""

    def __init__(self, parameters: Any, lr: float) -> None:
        self.parameters, self.lr = parameters, lr

    def step(self) -> None:
        for p in self.parameters:
            p.value -= self.lr * p.grad


def train(model: Any, optimizer: Any, x: Any, y: Any, epochs: int, size: int, rng: Any) -> Any:
    """Train on shuffled batches of `size`, and return a list with each batch's loss."""
    losses = []
    for _ in range(epochs):
        order = rng.permutation(len(x))
        for start in range(0, len(x), size):
            rows = order[start : start + size]
            loss, grad = cross_entropy(model.forward(x[rows], True), y[rows])
            model.backward(grad)
            optimizer.step()
            losses.append(loss)
    return losses


# Stage 2: what depth needs


def he(n_out: int, n_in: int, rng: Any) -> Any:
    """Return random weights whose variance suits ReLU."""
    return rng.normal(0, math.sqrt(2 / n_in), (n_out, n_in))


def orthogonal(n_out: int, n_in: int, gain: float, rng: Any) -> Any:
    """Return `gain` times a random matrix with orthonormal rows, or columns if those are fewer."""
    u, _, v_transposed = np.linalg.svd(rng.normal(size=(n_out, n_in)), full_matrices=False)
    return gain * u @ v_transposed


class Dropout:
    """In training, zero each entry with probability `rate`, and keep the mean."""

    def __init__(self, rate: float, rng: Any) -> None:
        self.rate, self.rng = rate, rng

    def forward(self, x: Any, training: bool = False) -> Any:
        self.mask = np.float32(1)
        if training:
            self.mask = (self.rng.random(x.shape) >= self.rate) / np.float32(1 - self.rate)
        return x * self.mask

    def backward(self, grad: Any) -> Any:
        return grad * self.mask

    def parameters(self) -> Any:
        return []


class LayerNorm:
    """Standardize along the last axis. Parameters: the scale, then the shift."""

    def __init__(self, features: int, eps: float = 1e-5) -> None:
        self.gamma, self.beta = Parameter(np.ones(features)), Parameter(np.zeros(features))
        self.eps = eps

    def forward(self, x: Any, training: bool = False) -> Any:
        self.s = np.sqrt(x.var(axis=-1, keepdims=True) + self.eps)
        self.x_hat = (x - x.mean(axis=-1, keepdims=True)) / self.s
        return self.gamma.value * self.x_hat + self.beta.value

    def backward(self, grad: Any) -> Any:
        others = tuple(range(grad.ndim - 1))
        self.gamma.grad, self.beta.grad = (grad * self.x_hat).sum(others), grad.sum(others)
        g = grad * self.gamma.value
        along = (g * self.x_hat).mean(axis=-1, keepdims=True)
        return (g - g.mean(axis=-1, keepdims=True) - self.x_hat * along) / self.s

    def parameters(self) -> Any:
        return [self.gamma, self.beta]


class BatchNorm:
    """Standardize each column of a matrix. Parameters: the scale, then the shift."""

    def __init__(self, features: int, eps: float = 1e-5) -> None:
        self.gamma, self.beta = Parameter(np.ones(features)), Parameter(np.zeros(features))
        self.mean, self.var = np.zeros(features, np.float32), np.ones(features, np.float32)
        self.eps = eps

    def forward(self, x: Any, training: bool = False) -> Any:
        mean, var = (x.mean(axis=0), x.var(axis=0)) if training else (self.mean, self.var)
        if training:
            self.mean = 0.9 * self.mean + 0.1 * mean
            self.var = 0.9 * self.var + 0.1 * var * len(x) / (len(x) - 1)
        self.s = np.sqrt(var + self.eps)
        self.x_hat = (x - mean) / self.s
        return self.gamma.value * self.x_hat + self.beta.value

    def backward(self, grad: Any) -> Any:
        self.gamma.grad, self.beta.grad = (grad * self.x_hat).sum(axis=0), grad.sum(axis=0)
        g = grad * self.gamma.value
        return (g - g.mean(axis=0) - self.x_hat * (g * self.x_hat).mean(axis=0)) / self.s

    def parameters(self) -> Any:
        return [self.gamma, self.beta]


# Stage 3: better steps


class AdamW:
    """Adam with decoupled weight decay. The rate is the attribute `lr`, which may be changed."""

    def __init__(self, parameters: Any, lr: float, weight_decay: float = 0.01) -> None:
        self.parameters, self.lr, self.weight_decay = parameters, lr, weight_decay
        self.averages = [(np.zeros_like(p.value), np.zeros_like(p.value)) for p in parameters]
        self.t = 0

    def step(self) -> None:
        self.t += 1
        for p, (m, v) in zip(self.parameters, self.averages):
            m += 0.1 * (p.grad - m)
            v += 0.001 * (p.grad**2 - v)
            m_hat, v_hat = m / (1 - 0.9**self.t), v / (1 - 0.999**self.t)
            p.value *= 1 - self.lr * self.weight_decay
            p.value -= self.lr * m_hat / (np.sqrt(v_hat) + 1e-8)


def warmup_cosine(step: int, total: int, warmup: int) -> Any:
    """Return the factor for the rate at `step`, which counts from 0 to `total - 1`."""
    if step < warmup:
        return (step + 1) / (warmup + 1)
    return (1 + math.cos(math.pi * (step - warmup) / (total - warmup))) / 2


def clip(parameters: Any, max_norm: float) -> Any:
    """Scale the gradients to a joint length of at most `max_norm`. Return the old length."""
    length = math.sqrt(sum(float(np.vdot(p.grad, p.grad)) for p in parameters))
    if length > max_norm:
        for p in parameters:
            p.grad = p.grad * (max_norm / length)
    return length


class Scheduled:
    """An optimizer that clips the gradients, sets the rate, and lets `optimizer` step."""

    def __init__(
        self, optimizer: Any, parameters: Any, total: int, warmup: int, max_norm: float
    ) -> None:
        self.optimizer, self.parameters, self.peak = optimizer, parameters, optimizer.lr
        self.total, self.warmup, self.max_norm, self.done = total, warmup, max_norm, 0

    def step(self) -> None:
        clip(self.parameters, self.max_norm)
        self.optimizer.lr = self.peak * warmup_cosine(self.done, self.total, self.warmup)
        self.optimizer.step()
        self.done += 1


# Stage 4: attention


class Embedding:
    """Look up a vector for each id. Parameters: the table, of shape (vocab_size, d)."""

    def __init__(self, vocab_size: int, d: int, rng: Any) -> None:
        self.table = Parameter(rng.normal(size=(vocab_size, d)))

    def forward(self, ids: Any, training: bool = False) -> Any:
        self.ids = ids
        return self.table.value[ids]

    def backward(self, grad: Any) -> None:
        self.table.grad = np.zeros_like(self.table.value)
        np.add.at(self.table.grad, self.ids, grad)

    def parameters(self) -> Any:
        return [self.table]


class Positions:
    """Add the sinusoids to an array of shape (batch, length, d)."""

    def forward(self, x: Any, training: bool = False) -> Any:
        column = np.arange(x.shape[2])
        angle = np.arange(x.shape[1])[:, None] * 10_000.0 ** (-2 * (column // 2) / len(column))
        return x + np.where(column % 2, np.cos(angle), np.sin(angle)).astype(x.dtype)

    def backward(self, grad: Any) -> Any:
        return grad

    def parameters(self) -> Any:
        return []


def padding_mask(ids: Any) -> Any:
    """Return the mask, of shape (batch, 1, 1, length), that hides the id 0 as a key."""
    return (ids != 0)[:, None, None, :]


class Attention:
    """Self-attention around four given layers. Parameters: theirs, in the order given."""

    def __init__(self, query: Any, key: Any, value: Any, output: Any, heads: int) -> None:
        self.inputs, self.output, self.heads = (query, key, value), output, heads

    def _split(self, x: Any) -> Any:
        return x.reshape(*x.shape[:2], self.heads, -1).swapaxes(1, 2)  # (batch, heads, length, d_k)

    def _merge(self, x: Any) -> Any:
        return x.swapaxes(1, 2).reshape(len(x), x.shape[2], -1)  # (batch, length, d)

    def forward(self, x: Any, training: bool = False, mask: Any = None) -> Any:
        self.q, self.k, self.v = (self._split(f.forward(x, training)) for f in self.inputs)
        self.scale = 1 / math.sqrt(self.q.shape[-1])
        scores = self.q @ self.k.mT * self.scale
        if mask is not None:
            scores = np.where(mask, scores, -np.inf)
        e = np.exp(scores - scores.max(axis=-1, keepdims=True))
        self.p = e / e.sum(axis=-1, keepdims=True)
        return self.output.forward(self._merge(self.p @ self.v), training)

    def backward(self, grad: Any) -> Any:
        grad = self._split(self.output.backward(grad))
        grad_p = grad @ self.v.mT
        grad_s = self.p * (grad_p - (grad_p * self.p).sum(axis=-1, keepdims=True)) * self.scale
        grads = grad_s @ self.k, grad_s.mT @ self.q, self.p.mT @ grad
        return sum(f.backward(self._merge(g)) for f, g in zip(self.inputs, grads))

    def parameters(self) -> Any:
        return [p for f in (*self.inputs, self.output) for p in f.parameters()]


class TokenModel:
    """`embed`, then `body` under the mask `make_mask(ids)`, then `head`. Parameters: theirs."""

    def __init__(self, embed: Any, body: Any, head: Any, make_mask: Any) -> None:
        self.embed, self.body, self.head, self.make_mask = embed, body, head, make_mask

    def forward(self, ids: Any, training: bool = False) -> Any:
        x = self.body.forward(self.embed.forward(ids, training), training, self.make_mask(ids))
        return self.head.forward(x, training)

    def backward(self, grad: Any) -> None:
        self.embed.backward(self.body.backward(self.head.backward(grad)))

    def parameters(self) -> Any:
        return [p for part in (self.embed, self.body, self.head) for p in part.parameters()]


# Stage 5: the encoder


class EncoderLayer:
    """Two residual sublayers. Parameters: `attention`, a norm, `feed_forward`, a second norm."""

    def __init__(
        self, attention: Any, feed_forward: Any, d: int, norm_first: bool = True, eps: float = 1e-5
    ) -> None:
        self.attention, self.feed_forward, self.norm_first = attention, feed_forward, norm_first
        self.norm1, self.norm2 = LayerNorm(d, eps), LayerNorm(d, eps)

    def forward(self, x: Any, training: bool = False, mask: Any = None) -> Any:
        if self.norm_first:
            x = x + self.attention.forward(self.norm1.forward(x, training), training, mask)
            return x + self.feed_forward.forward(self.norm2.forward(x, training), training)
        x = self.norm1.forward(x + self.attention.forward(x, training, mask), training)
        return self.norm2.forward(x + self.feed_forward.forward(x, training), training)

    def backward(self, grad: Any) -> Any:
        for sublayer, norm in [(self.feed_forward, self.norm2), (self.attention, self.norm1)]:
            if self.norm_first:
                grad = grad + norm.backward(sublayer.backward(grad))
            else:
                grad = norm.backward(grad)
                grad = grad + sublayer.backward(grad)
        return grad

    def parameters(self) -> Any:
        parts = self.attention, self.norm1, self.feed_forward, self.norm2
        return [p for part in parts for p in part.parameters()]


def clones(layer: Any, N: int) -> Any:
    """Return a list of `N` copies of `layer` that start equal and share nothing."""
    return [copy.deepcopy(layer) for _ in range(N)]


class Encoder:
    """A list of layers that all get the same mask. Parameters: those of each in turn."""

    def __init__(self, layers: Any) -> None:
        self.stack = layers

    def forward(self, x: Any, training: bool = False, mask: Any = None) -> Any:
        for layer in self.stack:
            x = layer.forward(x, training, mask)
        return x

    def backward(self, grad: Any) -> Any:
        for layer in self.stack[::-1]:
            grad = layer.backward(grad)
        return grad

    def parameters(self) -> Any:
        return [p for layer in self.stack for p in layer.parameters()]


def encoder_layer(d: int, heads: int, d_ff: int, rng: Any) -> Any:
    """Return a pre-norm `EncoderLayer` with ReLU, built from new `Linear` layers."""
    query, key, value, output = (Linear(d, d, rng) for _ in range(4))
    feed_forward = Sequential(Linear(d, d_ff, rng), ReLU(), Linear(d_ff, d, rng))
    return EncoderLayer(Attention(query, key, value, output, heads), feed_forward, d)


# Stage 6: a published model


class GELU:
    """Multiply x by the probability that a standard normal variable is below it."""

    def forward(self, x: Any, training: bool = False) -> Any:
        return x * (1 + np.vectorize(math.erf)(x / math.sqrt(2)).astype(x.dtype)) / 2

    def parameters(self) -> Any:
        return []


def load(layer: Any, arrays: Any) -> Any:
    """Copy a list of arrays into `layer`'s parameters and return it, or raise a ValueError."""
    parameters = layer.parameters()
    needed, given = [p.value.shape for p in parameters], [array.shape for array in arrays]
    if needed != given:
        raise ValueError(f"The layer needs the shapes {needed}, and was given {given}.")
    for p, array in zip(parameters, arrays):
        p.value[...] = array
    return layer


def bert(weights: Any, heads: int, ids: Any) -> Any:
    """Return a BERT's hidden states for `ids`, given its dictionary of published arrays."""

    def arrays(prefix: str, *names: str) -> Any:
        return [weights[f"{prefix}.{name}.{kind}"] for name in names for kind in ("weight", "bias")]

    x = weights["embeddings.word_embeddings.weight"][ids]
    x = x + weights["embeddings.position_embeddings.weight"][: ids.shape[1]]
    x = x + weights["embeddings.token_type_embeddings.weight"][0]
    d_ff, d = weights["encoder.layer.0.intermediate.dense.weight"].shape
    x = load(LayerNorm(d, 1e-12), arrays("embeddings", "LayerNorm")).forward(x)

    names = [f"attention.self.{name}" for name in ("query", "key", "value")]
    names += ["attention.output.dense", "attention.output.LayerNorm"]
    names += ["intermediate.dense", "output.dense", "output.LayerNorm"]
    rng = np.random.default_rng(0)  # for starting weights that are replaced at once
    query, key, value, output = (Linear(d, d, rng) for _ in range(4))
    feed_forward = Sequential(Linear(d, d_ff, rng), GELU(), Linear(d_ff, d, rng))
    layer = EncoderLayer(Attention(query, key, value, output, heads), feed_forward, d, False, 1e-12)
    for i in range(sum(name.endswith("intermediate.dense.bias") for name in weights)):
        x = load(layer, arrays(f"encoder.layer.{i}", *names)).forward(x, False, padding_mask(ids))
    return x


def sentence_vectors(hidden: Any, ids: Any) -> Any:
    """Return the mean of each sentence's states over its real tokens, scaled to length 1."""
    sums = (hidden * (ids != 0)[:, :, None]).sum(axis=1)
    return sums / np.linalg.norm(sums, axis=1, keepdims=True)


def search(queries: Any, documents: Any, k: int) -> Any:
    """For each query vector, return the row numbers of the `k` closest documents, best first."""
    return np.argsort(-queries @ documents.T, axis=1)[:, :k]


# Stage 7: writing text


class Rotary:
    """Turn each head's pairs of features (i, i + d_k/2), in an array (batch, length, d)."""

    def __init__(self, heads: int) -> None:
        self.heads = heads

    def _turn(self, x: Any, sign: int) -> Any:
        a, b = np.split(x.reshape(*x.shape[:2], self.heads, -1), 2, axis=-1)
        theta = 10_000.0 ** (-np.arange(a.shape[-1]) / a.shape[-1])
        angle = (sign * np.arange(x.shape[1])[:, None, None] * theta).astype(x.dtype)
        cos, sin = np.cos(angle), np.sin(angle)
        return np.concatenate([a * cos - b * sin, a * sin + b * cos], axis=-1).reshape(x.shape)

    def forward(self, x: Any, training: bool = False) -> Any:
        return self._turn(x, 1)

    def backward(self, grad: Any) -> Any:
        return self._turn(grad, -1)

    def parameters(self) -> Any:
        return []


def causal_mask(ids: Any) -> Any:
    """Return the mask, of shape (1, 1, length, length), that hides later positions."""
    return np.tri(ids.shape[1], dtype=bool)[None, None]


def language_model(vocab_size: int, d: int, heads: int, d_ff: int, N: int, rng: Any) -> Any:
    """Return a causal `TokenModel`: `N` pre-norm layers with rotary positions, and a final norm."""
    layers = []
    for _ in range(N):
        query, key = (Sequential(Linear(d, d, rng), Rotary(heads)) for _ in range(2))
        attention = Attention(query, key, Linear(d, d, rng), Linear(d, d, rng), heads)
        widen, narrow = Linear(d, d_ff, rng), Linear(d_ff, d, rng)
        layers.append(EncoderLayer(attention, Sequential(widen, ReLU(), narrow), d))
    head = Sequential(LayerNorm(d), Linear(d, vocab_size, rng))
    return TokenModel(Embedding(vocab_size, d, rng), Encoder(layers), head, causal_mask)


def sample(logits: Any, temperature: float, top_k: int, rng: Any) -> Any:
    """Draw one id from among the `top_k` largest of a vector of logits."""
    best = np.argsort(-logits)[:top_k]
    e = np.exp((logits[best].astype(float) - logits.max()) / temperature)
    return int(rng.choice(best, p=e / e.sum()))


def generate(
    model: Any, prompt: Any, n: int, window: int, temperature: float, top_k: int, rng: Any
) -> Any:
    """Return a list of `n` new ids. The model is shown the last `window` ids each time."""
    ids = list(prompt)
    for _ in range(n):
        logits = model.forward(np.array([ids[-window:]]), False)[0, -1]
        ids.append(sample(logits, temperature, top_k, rng))
    return ids[len(prompt) :]
