"""The workshop as a learner meets it: a file, and the calls of the notebooks."""

from pathlib import Path

import nbformat
import pytest

from mlp_course.workshop import Workshop, texts
from mlp_course.workshop.stages import STAGES

ANOTHER = Path(__file__).with_name("another_mynet.py").read_text(encoding="utf-8")
NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


def shop_with(text, folder, encoding="utf-8"):
    (folder / "mynet.py").write_bytes(text.encode(encoding))
    return Workshop(folder / "mynet.py")


def test_a_saved_edit_counts_at_once_even_if_the_size_is_the_same(tmp_path, capsys):
    shop = Workshop(tmp_path / "mynet.py")
    assert shop.ready(1) is None
    shop_with(texts.reference(), tmp_path)
    assert shop.ready(1)
    shop_with(texts.reference().replace("-= self.lr", "+= self.lr"), tmp_path)
    capsys.readouterr()
    shop.check(1)
    said = capsys.readouterr().out
    assert "✓ cross_entropy" in said and "✗ SGD" in said and "train" not in said
    assert shop.ready(3) is None


def test_a_library_in_another_style_passes_as_its_own(tmp_path, capsys):
    assert shop_with(ANOTHER, tmp_path).ready(7)
    assert not capsys.readouterr().out


@pytest.mark.parametrize("stage", STAGES)
def test_a_taken_stage_works_among_ones_own_and_loses_nothing(stage, tmp_path, capsys):
    stubs = "\n\n".join(map(texts.stub, texts.definitions(texts.stage_text(stage))))
    shop = shop_with(own := f"{ANOTHER}\n\n{stubs}\n", tmp_path)
    assert shop.ready(stage) is None
    for _ in range(2):
        shop.take(stage)
    assert shop.ready(7)
    assert f"not your own: {stage}." in capsys.readouterr().out
    text = shop.path.read_text(encoding="utf-8")
    assert text.replace(texts.borrowed_block(stage), "", 1).split() == own.split()


def test_a_syntax_error_costs_only_its_own_definition(tmp_path, capsys):
    broken = texts.reference().replace("def he(", "def he((") + "\nwhile True:\n    pass\n"
    shop = shop_with(broken, tmp_path)
    assert shop.ready(1) and not shop.ready(2)
    shop.check(2)
    line = broken[: broken.index("def he(")].count("\n") + 1
    assert f"Line {line} has a syntax error" in capsys.readouterr().out


def test_only_numpy_and_the_standard_library_can_be_imported(tmp_path, capsys):
    shop = shop_with(texts.starter() + "from mlp_course.workshop.reference import *\n", tmp_path)
    assert not shop.ready(1)
    shop.check(1)
    assert "not mlp_course" in capsys.readouterr().out


def test_files_as_editors_save_them(tmp_path):
    text = "# 我的\n" + texts.reference()
    assert shop_with(text.replace("\n", "\r\n"), tmp_path, "utf-8-sig").ready(1)
    assert shop_with(text.replace("    ", "\t"), tmp_path).ready(1)
    for encoding in ("utf-16", "gbk"):
        with pytest.raises(ValueError, match="as UTF-8"):
            shop_with(text, tmp_path, encoding).take(1)
        assert (tmp_path / "mynet.py").read_bytes() == text.encode(encoding)
    with pytest.raises(ValueError, match="limit of 1 MB"):
        shop_with("#" * 1_000_001, tmp_path).check(1)


def test_a_wrong_stage_or_folder_is_named(tmp_path):
    with pytest.raises(ValueError, match="from 1 to 7"):
        Workshop(tmp_path / "mynet.py").check(8)
    with pytest.raises(ValueError, match="mount Drive"):
        Workshop(tmp_path / "drive" / "mynet.py")


@pytest.mark.parametrize(
    "stage", [pytest.param(n, marks=[pytest.mark.pretrained] * (n == 6)) for n in STAGES]
)
def test_the_reference_makes_good_each_stages_claims(stage, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shop_with(texts.reference(), tmp_path)
    (path,) = NOTEBOOKS.glob(f"w{stage}_*.ipynb")
    cells = [c.source for c in nbformat.read(path, 4).cells if c.cell_type == "code"]
    exec("\n".join(cells[1:]), names := {})
    assert f"pieces of stage {stage} pass" in capsys.readouterr().out
    assert "claim" in names  # so the run was reached, and a claim that failed would have raised
