import matplotlib.pyplot as plt

from mlp_course import plots
from mlp_course.loop import History

plt.switch_backend("agg")


def test_regression_has_no_accuracy_panel():
    plots.curves(History(train_loss=[2, 1], val_loss=[3, 2]))
    (ax,) = plt.gcf().axes
    assert [list(line.get_ydata()) for line in ax.lines] == [[2, 1], [3, 2]]
    plt.close("all")
