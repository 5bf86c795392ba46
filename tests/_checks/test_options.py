import numpy as np
import pytest

from mlp_course._checks.options import count, number


@pytest.mark.parametrize("value", [0, 2.0, True, "2", None])
def test_only_whole_numbers_are_counts(value):
    with pytest.raises(ValueError, match="epochs must be a whole number of at least 1"):
        count("epochs", value)


def test_the_ends_of_an_interval():
    assert type(number("rate", np.float64(0), "[0, 1)")) is float
    for value, interval in [(1, "[0, 1)"), (0, "(0, 1]"), (np.nan, "[0, 1]"), ("0.5", "[0, 1]")]:
        with pytest.raises(ValueError, match="rate must be a number in"):
            number("rate", value, interval)
