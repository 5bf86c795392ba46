"""Find a model's last operation in the graph that autograd recorded, and get at its input."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from torch import Tensor, nn

HEADS = {"Softmax": "softmax", "LogSoftmax": "log_softmax", "Sigmoid": "sigmoid"}
LAYERS = (nn.Softmax, nn.LogSoftmax, nn.Sigmoid)
LINEAR = {"Addmm", "Mm", "Convolution", "Embedding"}
# After any of these, a probability is still a probability.
REARRANGING = {
    *("View", "UnsafeView", "ReshapeAlias", "Squeeze", "Unsqueeze", "Select", "Slice", "Alias"),
    *("Transpose", "Permute", "T", "Expand", "Clone", "ToCopy", "Clamp"),
}


def last_operation(outputs: Tensor) -> tuple[str, Any]:
    """The name and the node of the operation that computed `outputs`."""
    node = outputs.grad_fn
    while node is not None:
        name = node.name().partition("Backward")[0]
        if name not in REARRANGING:
            return name, node
        node = node.next_functions[0][0]
    return "", None


def head_of(outputs: Tensor) -> str | None:
    """Whether `outputs` come from a softmax, a log-softmax or a sigmoid."""
    name, node = last_operation(outputs)
    head = HEADS.get(name)
    if head in (None, "sigmoid"):
        return head
    result = node._saved_result
    axis = (node._saved_dim + 2**63) % 2**64 - 2**63  # it is stored without its sign
    if axis % result.ndim != result.ndim - 1 or result.ndim == 1:
        raise ValueError(
            f"The model ends in a {head} over axis {axis} of shape {tuple(result.shape)}. Rows "
            "are examples and the classes belong on the last axis, so use dim=-1."
        )
    if outputs.ndim > 1 and outputs.shape[-1] == result.shape[-1]:
        return head
    return "sigmoid" if head == "softmax" else None  # one column of a softmax is a sigmoid


@contextmanager
def watching(layers: Sequence[nn.Module]) -> Iterator[list[Any]]:
    """Yield a list that holds the layer, input and output of the latest call of any of `layers`."""
    latest: list[Any] = [None] * 3

    def record(layer: nn.Module, arguments: tuple[Tensor, ...], output: Tensor) -> None:
        if arguments:
            latest[:] = layer, arguments[0], output

    with ExitStack() as hooks:
        for layer in layers:
            hooks.enter_context(layer.register_forward_hook(record))
        yield latest


@contextmanager
def returning_logits(model: nn.Module, head: nn.Module) -> Iterator[None]:
    """The model's own forward runs to its end. If `head` made the result, its input is returned."""
    with watching([head]) as latest:

        def swap(model: nn.Module, arguments: Any, output: Tensor) -> Tensor:
            return latest[1] if output is latest[2] else output

        with model.register_forward_hook(swap):
            yield
