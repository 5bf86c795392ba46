import pytest
import torch
from torch import nn

from mlp_course import bridge, pytorch, scratch


def module(*names, width=4):
    return nn.ModuleDict({name: nn.Linear(width, width) for name in names})


def test_weights_are_matched_by_name(half):
    source, target = module("key", "query", "output", "value"), half.module.MultiHeadAttention(4, 2)
    bridge.copy_weights(source, target)
    assert (half.weights(target)[0] == source["query"].weight.detach().numpy()).all()


@pytest.mark.parametrize("names", [("k", "q", "v", "out"), ("fc2", "fc1", "fc3", "fc4")])
def test_other_names_for_layers_of_one_shape_are_refused(half, names):
    source, target = module(*names), half.mlp([4] * 5)
    for other in (target, half.module.MultiHeadAttention(4, 2)):
        with pytest.raises(ValueError, match="by='order'"):
            bridge.copy_weights(source, other)
    bridge.copy_weights(source, target, by="order")
    assert (half.weights(target)[0] == source[names[0]].weight.detach().numpy()).all()


def test_numbered_layers_go_in_order(half):
    source, target = module("fc1", "fc2", "fc10"), half.mlp([4] * 4)
    bridge.copy_weights(source, target)
    assert (half.weights(target)[4] == source["fc10"].weight.detach().numpy()).all()


def test_nothing_is_copied_unless_all_shapes_agree():
    model, net = scratch.MLP([2, 3, 4], ["relu", "softmax"]), pytorch.MLP(2, [3], 5)
    before = net.blocks[0].linear.weight.clone()
    with pytest.raises(ValueError, match=r"layers.3.weight has shape \(4, 3\)"):
        bridge.copy_weights(model, net)
    assert torch.equal(before, net.blocks[0].linear.weight)
