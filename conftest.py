"""Settings shared by the unit tests and the notebooks."""

import os
import tempfile
from importlib import import_module

import pytest

# Inherited by the kernels that nbval starts.
os.environ.update(TQDM_DISABLE="1", HF_HUB_DISABLE_PROGRESS_BARS="1", HF_HUB_VERBOSITY="error")
# Matplotlib writes to stderr if its cache folder is unwritable or slow to fill, and nbval would
# fail on that. So it gets a folder of its own, which is filled before any kernel starts.
MATPLOTLIB_CACHE = tempfile.TemporaryDirectory()
os.environ["MPLCONFIGDIR"] = MATPLOTLIB_CACHE.name


def pytest_collection_finish(session):
    if any(item.path.suffix == ".ipynb" for item in session.items):
        import_module("matplotlib.font_manager")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Skip what needs a pretrained model if that cannot be had, unless the models are required."""
    from mlp_course import pretrained

    needy = {}
    for item in items:
        marker = item.get_closest_marker("pretrained")
        if marker or item.path.stem == "12_pretrained":
            source = marker.args[0] if marker and marker.args else pretrained.MINILM
            needy.setdefault(source, []).append(item)
    for source, tests in needy.items():
        try:
            pretrained.locate(source)
        except pretrained.ModelUnavailableError as error:
            if os.environ.get("MLP_COURSE_REQUIRE_MODEL"):
                raise pytest.UsageError(str(error)) from error
            for item in tests:
                item.add_marker(pytest.mark.skip(reason=str(error)))
