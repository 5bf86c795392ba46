import io

import matplotlib.pyplot as plt
import numpy as np

from mlp_course import plots
from mlp_course.loop import History
from mlp_course.plots.text import font_with

plt.switch_backend("agg")


def test_regression_has_no_accuracy_panel():
    plots.curves(History(train_loss=[2, 1], val_loss=[3, 2]))
    (ax,) = plt.gcf().axes
    assert [list(line.get_ydata()) for line in ax.lines] == [[2, 1], [3, 2]]
    plt.close("all")


def test_titles_stay_text_in_any_script_that_has_a_font(recwarn):
    title = "$5_$10" + "猫" * bool(font_with("猫"))
    plots.images(np.zeros((1, 4, 4)), [title])
    plots.confusion(np.eye(2), [title, "b"])
    for number in plt.get_fignums():
        plt.figure(number).savefig(io.BytesIO())
    plt.close("all")
    assert not [warning for warning in recwarn if "Glyph" in str(warning.message)]
