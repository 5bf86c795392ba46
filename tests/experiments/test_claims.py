import numpy as np
import pytest

from mlp_course.experiments import Claims


def test_every_claim_is_listed_before_the_failure(capsys):
    with (
        pytest.raises(AssertionError, match="2 of 4 claims failed:\n  low\n  some$"),
        Claims() as claim,
    ):
        claim("low", 0.5, above=0.9, below=1)
        claim("range", [0.99, 1.005], near=1, within=0.02)
        claim("some", np.array([True, False, True]))
        claim("count", 18_915_328, near=18_915_328)
    assert capsys.readouterr().out.splitlines() == [
        "✗ low: 0.5 (needs above 0.9 and below 1)",
        "✓ range: 0.99 to 1.005 (needs 1 ± 0.02)",
        "✗ some: 2 of 3",
        "✓ count: 18,915,328 (needs exactly 18915328)",
    ]


@pytest.mark.parametrize("value", [np.nan, [0.5, np.nan], [], [0.5, 2], [0.5, -2]])
@pytest.mark.parametrize("bounds", [{"above": 0, "below": 1}, {"near": 0.5, "within": 0.5}])
def test_one_bad_entry_or_no_entry_fails(value, bounds):
    with pytest.raises(AssertionError), Claims() as claim:
        claim("inside", value, **bounds)


def test_a_number_without_a_bound_is_refused():
    with pytest.raises(TypeError, match="needs a bound"), Claims() as claim:
        claim("accuracy", 0.1)


def test_claims_that_hold_are_counted(capsys):
    with Claims() as claim:
        claim("true", 2 > 1)
        claim("small", 0.0, below=1e-9)
    assert capsys.readouterr().out.endswith("All 2 claims hold.\n")
