import pytest
import torch
import torch.nn.functional as F
from numpy.testing import assert_allclose

from mlp_course import pytorch


def test_a_gpu_that_cannot_compute_is_passed_over(monkeypatch):
    def no_kernels(*shape, device):
        if device != "cpu":
            raise RuntimeError("CUDA error: no kernel image is available\nmore advice")
        return torch.zeros(shape)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "ones", no_kernels)
    assert pytorch.choose_device().type == "cpu"
    with pytest.raises(ValueError, match=r"cannot compute on cuda \(CUDA error: no kernel"):
        pytorch.choose_device("cuda")


def test_masks_combine_away_from_the_cpu():
    ids = torch.ones(2, 5, dtype=torch.long, device="meta")
    assert (pytorch.padding_mask(ids) & pytorch.causal_mask(5, ids.device)).shape == (2, 1, 5, 5)


def test_distort_repeats_the_border_without_asking_for_border_padding(monkeypatch):
    distort, images, real = pytorch.Distort(30, 0.3, 0.3), torch.rand(9, 1, 7, 11), F.grid_sample
    torch.manual_seed(0)
    expected = real(images, distort.source_points(images), "bilinear", "border", True)
    monkeypatch.setattr(
        F,
        "grid_sample",
        lambda x, grid, align_corners: real(x, grid, "bilinear", "zeros", align_corners),
    )
    torch.manual_seed(0)
    assert_allclose(distort(images), expected, atol=1e-6)
