"""Random distortions of a whole batch of images at once."""

import math
from functools import lru_cache

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mlp_course._checks.options import number

KNOTS = 5  # an elastic distortion moves a grid of KNOTS by KNOTS points and blends between them


class Distort(nn.Module):
    """In training mode, warp each image in its own random way. In evaluation mode, do nothing.

    Images have shape (batch, height, width) or (batch, channels, height, width). What moves in
    from outside repeats the border. Lengths are shares of the image's side.

    Args:
        rotate: The largest rotation, in degrees.
        scale: The largest relative stretch, drawn separately for each axis.
        shift: The largest shift along each axis.
        elastic: The standard deviation of the local displacements.
        flip: Whether to mirror half of the images from left to right.
    """

    def __init__(
        self,
        rotate: float = 0.0,
        scale: float = 0.0,
        shift: float = 0.0,
        elastic: float = 0.0,
        flip: bool = False,
    ) -> None:
        super().__init__()
        self.rotate = math.radians(number("rotate", rotate, "[0, 180]"))
        self.scale = number("scale", scale, "[0, 1)")
        self.shift = number("shift", shift, "[0, 1)")
        self.elastic = number("elastic", elastic, "[0, 1)")
        self.flip = flip

    def forward(self, x: Tensor) -> Tensor:
        if not self.training:
            return x
        if x.ndim not in (3, 4):
            raise ValueError(f"Distort needs a batch of images, got shape {tuple(x.shape)}.")
        images = x.reshape(len(x), -1, *x.shape[-2:])  # (batch, channels, height, width)
        source = self.source_points(images)  # (batch, height, width, 2)
        # Clamping repeats the border on every device, whereas MPS may lack padding_mode="border".
        warped = F.grid_sample(images, source.clamp_(-1, 1), align_corners=True)
        return warped.reshape(x.shape)

    def source_points(self, images: Tensor) -> Tensor:
        """For each output pixel, the point that it is read from. Each axis runs from -1 to 1."""
        n, _, height, width = images.shape
        draws = images.new_empty(6, n, 1, 1).uniform_(-1, 1)
        angle, stretch_u, stretch_v, shift_u, shift_v, coin = draws
        line = torch.linspace(-1, 1, KNOTS).to(images)
        u = line * (1 + self.scale * stretch_u)  # (batch, 1, KNOTS), across
        v = line[:, None] * (1 + self.scale * stretch_v)  # (batch, KNOTS, 1), down
        if self.flip:
            u = torch.where(coin < 0, -u, u)
        cos, sin = torch.cos(self.rotate * angle), torch.sin(self.rotate * angle)
        across = cos * u - sin * v * (height / width) + 2 * self.shift * shift_u
        down = sin * u * (width / height) + cos * v + 2 * self.shift * shift_v
        knots = torch.stack([across, down], dim=-1)  # (batch, KNOTS, KNOTS, 2)
        knots += 2 * self.elastic * torch.randn_like(knots)
        blend = blending(height, width, images.dtype).to(images.device)
        return (knots.flatten(1) @ blend).view(n, height, width, 2)


@lru_cache(maxsize=4)
def blending(height: int, width: int, dtype: torch.dtype) -> Tensor:
    """Interpolation from the knots to all pixels. It is linear, so one matrix product does it."""
    basis = torch.eye(KNOTS * KNOTS * 2, dtype=dtype).view(-1, KNOTS, KNOTS, 2).permute(0, 3, 1, 2)
    fields = F.interpolate(basis, (height, width), mode="bilinear", align_corners=True)
    return fields.permute(0, 2, 3, 1).flatten(1)
