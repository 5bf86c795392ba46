import pytest
import torch
from numpy.testing import assert_allclose

from mlp_course import pytorch


def positions_of_a_dot(**options):
    """Where a dot, 8 pixels right of the centre of a wide image, ends up in 500 draws."""
    images = torch.zeros(500, 25, 41)
    images[:, 12, 28] = 1
    torch.manual_seed(0)
    out = pytorch.Distort(**options)(images)
    out /= out.sum((1, 2), keepdim=True)
    return out.sum(1) @ (torch.arange(41.0) - 20), out.sum(2) @ (torch.arange(25.0) - 12)


def test_each_distortion_has_its_stated_size():
    u, v = positions_of_a_dot(rotate=30)
    assert_allclose(torch.hypot(u, v), 8, atol=0.15)
    assert torch.atan2(v, u).rad2deg().abs().max() == pytest.approx(30, abs=1)
    u, v = positions_of_a_dot(shift=0.1)
    assert_allclose([(u - 8).abs().max(), v.abs().max()], [4, 2.4], atol=0.1)
    u, _ = positions_of_a_dot(scale=0.2)
    assert_allclose([u.min(), u.max()], [8 / 1.2, 8 / 0.8], atol=0.2)
    u, _ = positions_of_a_dot(flip=True)
    assert_allclose(u.abs(), 8, atol=1e-3)
    assert 0.4 < (u < 0).float().mean() < 0.6
    assert 0.5 < positions_of_a_dot(elastic=0.02)[0].std() < 0.9


def test_nothing_changes_in_evaluation_or_at_zero_strength():
    x = torch.rand(2, 3, 6, 9)
    assert pytorch.Distort(rotate=30).eval()(x) is x
    assert_allclose(pytorch.Distort()(x), x, atol=1e-5)
