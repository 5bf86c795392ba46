import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special

from mlp_course import scratch
from mlp_course.scratch.activations import ACTIVATIONS
from mlp_course.scratch.gaussian import normal_cdf


class Scale(scratch.Layer):
    """A learner's layer."""

    def __init__(self, width):
        self.factor = scratch.Parameter(np.ones(width))

    def forward(self, x):
        self.x = x
        return x * self.factor.value

    def backward(self, grad):
        self.factor.grad = (grad * self.x).sum(axis=0)
        return grad * self.factor.value


@pytest.mark.parametrize("norm", [None, "batch", "layer"])
@pytest.mark.parametrize("name", ACTIVATIONS)
def test_float32_stays_float32_and_gradients_check(name, norm, rng):
    model = scratch.MLP([30, 8, 5], [name, name], dropout_rate=np.float64(0.2), norm=norm, seed=0)
    x = rng.normal(size=(6, 30)).astype(np.float32)
    output = model(x)
    for loss, y in [(scratch.cross_entropy, np.zeros(6, int)), (scratch.mse, np.zeros((6, 5)))]:
        arrays = [output, model.backward(loss(output, y)[1]), *model.state().values()]
        assert {a.dtype.name for a in arrays + [p.grad for p in model.parameters()]} == {"float32"}
    assert scratch.check_gradients(model, x)


def test_sigmoid_is_quiet_far_out():
    assert_allclose(scratch.sigmoid(np.float32([-100, 100])), [0, 1], atol=1e-30)


def test_direct_loss_calls_check_their_targets():
    assert scratch.mse(np.arange(3.0)[:, None], np.arange(3.0))[0] == 0
    with pytest.raises(ValueError, match="got -1"):
        scratch.cross_entropy(np.zeros((1, 3)), [-1])


def test_dropout_keeps_the_mean():
    output = scratch.Dropout(0.2, seed=0)(np.ones((300, 300)))
    assert set(output.ravel()) == {0, 1.25}
    assert output.mean() == pytest.approx(1, abs=0.01)


def test_too_few_activations():
    with pytest.raises(ValueError, match="list of 2"):
        scratch.MLP([2, 3, 4], ["relu"])


def test_a_layer_cannot_be_used_twice():
    relu = scratch.ReLU()
    with pytest.raises(ValueError, match="appears twice"):
        scratch.Sequential(relu, scratch.Sequential(scratch.Linear(2, 2), relu))


def test_fit_takes_a_learners_own_parts(rng):
    class SignDescent(scratch.Optimizer):
        def update(self, w, g):
            w -= self.lr * np.sign(g)

    def absolute_error(outputs, y):
        return np.abs(outputs - y).mean(), np.sign(outputs - y) / y.size

    x, model = rng.normal(size=(64, 2)), scratch.Sequential(Scale(2))
    scratch.fit(
        model,
        (x, x * [3, -1]),
        optimizer=SignDescent(model.parameters(), lr=0.2),
        loss=absolute_error,
        schedule=lambda step, total: 0.95**step,
        epochs=100,
    )
    assert_allclose(scratch.predict(model, [[1, 1]]), [[3, -1]], atol=0.01)


def test_fit_runs_an_overridden_backward_in_the_first_layer(points):
    class Frozen(scratch.Linear):
        def backward(self, grad):
            return super().backward(0 * grad)

    model = scratch.Sequential(Frozen(2, 3), scratch.Softmax())
    before = model.layers[0].weight.value.copy()
    scratch.fit(model, points, optimizer=scratch.SGD(model.parameters(), 1))
    assert_array_equal(model.layers[0].weight.value, before)


def test_the_models_seed_fixes_unseeded_fits_without_repeating_them(points):
    def two_fits():
        model = scratch.MLP([2, 3], ["softmax"], seed=0)
        optimizer = scratch.SGD(model.parameters(), 0)
        return [scratch.fit(model, points, optimizer=optimizer).step_loss for _ in range(2)]

    first, second = two_fits()
    assert [first, second] == two_fits()
    assert first != second


@pytest.mark.parametrize(
    ("fault", "failed"),
    [
        (lambda self, grad, right: grad, ["input"]),  # right as long as the factor is exactly 1
        (lambda self, grad, right: 1.001 * right, ["input"]),
        (lambda self, grad, right: right * np.nan, ["input"]),
        (lambda self, grad, right: self.factor.grad[-1:].fill(0) or right, ["factor"]),
    ],
)
@pytest.mark.parametrize("width", [3, 500])
def test_gradient_checker_names_the_faulty_tensor(fault, failed, width, rng):
    class Faulty(Scale):
        def backward(self, grad):
            return fault(self, grad, super().backward(grad))

    layer, x = Faulty(width), rng.normal(size=(4, width))
    assert scratch.check_gradients(Scale(width), x)
    report = scratch.check_gradients(layer, x)
    assert not report
    assert report.failed == failed
    assert_array_equal(layer.factor.value, 1)


def test_gradient_checker_copes_with_corners_and_explains_shapes():
    class Forgetful(Scale):
        def backward(self, grad):
            super().backward(grad)

    assert scratch.check_gradients(scratch.ReLU(), np.zeros((2, 3)))
    with pytest.raises(ValueError, match=r"input must have shape \(2, 3\), got None"):
        scratch.check_gradients(Forgetful(3), np.ones((2, 3)))


def test_optimizer_state_never_turns_subnormal():
    p = scratch.Parameter(np.float32([1]))
    optimizer = scratch.Adam([p])
    for step in range(1200):
        p.grad[:] = step == 0
        optimizer.step()
        assert not 0 < optimizer.state[0][0].item() < np.finfo(np.float32).tiny


def test_gradient_checker_flags_a_parameter_that_is_not_used(rng):
    model = scratch.MLP([3, 4, 2], ["relu", "identity"], norm="batch", seed=0)  # a bias of slope 0
    model.spare = scratch.Linear(2, 2)
    report = scratch.check_gradients(model, rng.normal(size=(5, 3)))
    assert report.failed == ["spare.weight", "spare.bias"]
    assert "is not used by forward" in repr(report)


def test_gelu_in_float32_is_as_exact_as_float32(rng):
    x = np.append(np.linspace(-12, 12, 100_001), [-1e30, 1e30]).astype(np.float32)
    assert_allclose(normal_cdf(x), special.ndtr(x.astype(float)), rtol=0, atol=2e-7)
    columns = rng.normal(size=(3, 5)).T
    assert_allclose(normal_cdf(columns), special.ndtr(columns), rtol=1e-14)


@pytest.mark.parametrize(
    ("function", "loss", "width"),
    [(scratch.sigmoid, "binary_cross_entropy", 1), (scratch.softmax, "cross_entropy", 2)],
)
def test_a_learners_own_head_is_not_applied_twice(function, loss, width, points):
    class Own(scratch.Layer):
        def forward(self, x):
            return function(x)

    model = scratch.Sequential(scratch.Linear(2, width), Own())
    with pytest.raises(ValueError, match="a second time"):
        scratch.evaluate(model, (points[0], points[1] % 2), loss)


def test_logits_that_happen_to_lie_between_0_and_1_are_accepted():
    model = scratch.Linear(1, 1, lambda *_: [[0.1]])
    assert scratch.evaluate(model, ([[1], [2]], [1, 1]), "binary_cross_entropy").accuracy == 1


def test_a_model_is_whole_again_after_fit(points):
    model = scratch.MLP([2, 3], ["softmax"], seed=0)
    scratch.fit(model, points, optimizer=scratch.SGD(model.parameters(), 0.1))
    assert_allclose(model(points[0]).sum(axis=1), 1, rtol=1e-5)
    assert scratch.check_gradients(model, points[0][:4])
