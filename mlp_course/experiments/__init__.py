"""Compare methods over several seeds, each at its own best rate, and check what is claimed."""

from mlp_course.experiments.claims import Claims
from mlp_course.experiments.comparison import Comparison, Gap
from mlp_course.experiments.running import compare

__all__ = ["compare", "Comparison", "Gap", "Claims"]
