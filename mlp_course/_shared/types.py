"""Names for the types that appear throughout the package."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Pair: TypeAlias = tuple[Array, Array]  # (inputs, targets), one example per row
Seed: TypeAlias = int | np.random.Generator | None
