"""Update rules. Each matches its namesake in `torch.optim`."""

import math
from collections.abc import Iterable

import numpy as np

from mlp_course._checks.options import number
from mlp_course._shared.types import Array
from mlp_course.scratch.layer import Parameter


class Optimizer:
    """Base class of the optimizers. A subclass writes `update`.

    `weight_decay` adds `weight_decay * w` to each gradient, or, if `decoupled`, shrinks `w`.
    `lr` may be changed between steps, and `t` counts the steps, from 1.
    """

    slots = 0  # how many arrays `update` keeps for each parameter; they start at zero
    decoupled = False

    def __init__(
        self, parameters: Iterable[Parameter], lr: float, weight_decay: float = 0.0
    ) -> None:
        self.parameters = list(parameters) if isinstance(parameters, Iterable) else []
        if not self.parameters or not all(isinstance(p, Parameter) for p in self.parameters):
            raise ValueError("An optimizer needs a list of Parameters: pass model.parameters().")
        if len(set(self.parameters)) < len(self.parameters):
            raise ValueError("A parameter is listed twice, so it would be updated twice.")
        self.lr = number("lr", lr)
        self.weight_decay = number("weight_decay", weight_decay)
        self.t = 0
        self.state = [[np.zeros_like(p.value) for _ in range(self.slots)] for p in self.parameters]

    def update(self, w: Array, g: Array, *state: Array) -> None:
        """Change the weights `w` in place, given their gradient `g`."""
        raise NotImplementedError(f"{type(self).__name__} has no update method yet.")

    def decayed(self, w: Array, g: Array) -> Array:
        """Apply weight decay, and return the gradient that `update` should see."""
        if self.decoupled:
            w *= 1 - self.lr * self.weight_decay
            return g
        return self.weight_decay * w + g

    def step(self) -> None:
        """Update every parameter from its `grad`."""
        self.t += 1
        for p, state in zip(self.parameters, self.state):
            g = self.decayed(p.value, p.grad) if self.weight_decay else p.grad
            self.update(p.value, g, *state)
        if self.t % 64 == 0:
            self.flush()

    def flush(self) -> None:
        """Zero any state that is fading into the subnormal range, where CPUs are very slow."""
        for state in self.state:
            for array in state:
                array *= np.abs(array) > 1e10 * np.finfo(array.dtype).tiny


class SGD(Optimizer):
    """Stochastic gradient descent, optionally with momentum or Nesterov's momentum."""

    slots = 1

    def __init__(
        self,
        parameters: Iterable[Parameter],
        lr: float,
        momentum: float = 0.0,
        weight_decay: float = 0.0,
        nesterov: bool = False,
    ) -> None:
        super().__init__(parameters, lr, weight_decay)
        self.momentum, self.nesterov = number("momentum", momentum, "[0, 1)"), nesterov
        if nesterov and not momentum:
            raise ValueError("nesterov=True needs a momentum above 0.")

    def update(self, w: Array, g: Array, *state: Array) -> None:
        if self.momentum:
            (velocity,) = state
            velocity *= self.momentum
            velocity += g
            g = g + self.momentum * velocity if self.nesterov else velocity
        w -= self.lr * g


class RMSProp(Optimizer):
    """Divide each gradient by the root of a moving average of its square."""

    slots = 1

    def __init__(
        self,
        parameters: Iterable[Parameter],
        lr: float = 1e-2,
        alpha: float = 0.99,
        eps: float = 1e-8,
        weight_decay: float = 0.0,
    ) -> None:
        super().__init__(parameters, lr, weight_decay)
        self.alpha, self.eps = number("alpha", alpha, "[0, 1)"), number("eps", eps, "(0, inf)")

    def update(self, w: Array, g: Array, *state: Array) -> None:
        (v,) = state
        v *= self.alpha
        v += (1 - self.alpha) * g * g
        w -= self.lr * g / (np.sqrt(v) + self.eps)


class Adam(Optimizer):
    """Momentum and RMSProp together, with both moving averages corrected for their zero start."""

    slots = 2

    def __init__(
        self,
        parameters: Iterable[Parameter],
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.0,
    ) -> None:
        super().__init__(parameters, lr, weight_decay)
        self.beta1, self.beta2 = (number("Each of betas", beta, "[0, 1)") for beta in betas)
        self.eps = number("eps", eps, "(0, inf)")

    def update(self, w: Array, g: Array, *state: Array) -> None:
        # m and v are decaying sums. Dividing by the sum of a sum's coefficients makes it the
        # corrected average, and is done on plain numbers, which spares passes over the arrays.
        m, v = state
        m *= self.beta1
        m += g
        step = np.square(g, out=np.empty_like(w))  # one scratch array serves every line below
        v *= self.beta2
        v += step
        m_total = (1 - self.beta1**self.t) / (1 - self.beta1)
        v_root = math.sqrt((1 - self.beta2**self.t) / (1 - self.beta2))
        np.sqrt(v, out=step)
        step += self.eps * v_root
        np.divide(m, step, out=step)
        step *= self.lr * v_root / m_total  # lr * m_hat / (sqrt(v_hat) + eps)
        w -= step


class AdamW(Adam):
    """Adam with decoupled weight decay, which shrinks the weights and bypasses the averages."""

    decoupled = True

    def __init__(
        self,
        parameters: Iterable[Parameter],
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0.01,
    ) -> None:
        super().__init__(parameters, lr, betas, eps, weight_decay)


def clip_grad_norm(parameters: Iterable[Parameter], max_norm: float) -> float:
    """Scale all gradients by one factor to a joint length of at most `max_norm`.

    Returns the length that they had before.
    """
    grads, max_norm = [p.grad for p in parameters], number("max_norm", max_norm, "(0, inf]")
    norm = math.sqrt(sum(float(np.vdot(g, g)) for g in grads))
    factor = max_norm / (norm + 1e-6)  # PyTorch's guard against dividing by zero
    if factor < 1:
        for g in grads:
            g *= factor
    return norm
