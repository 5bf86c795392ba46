from mlp_course.classroom import outline
from mlp_course.cli import main


def progress(folder, capsys):
    assert main(["progress", str(folder)]) == 0
    return capsys.readouterr().out


def test_it_shows_what_is_passed_and_why_the_next_is_not(tmp_path, made_up, capsys):
    first, second, *_ = outline.notebooks()[1].items
    made_up.save(made_up.student({first: "right", second: "raises"})[0], tmp_path)
    said = progress(tmp_path, capsys)
    assert f"Passed 1 of {len(outline.items())}" in said and f"{second}: exception" in said
    assert f"Next: exercise 2, {second}, in 01_math.ipynb" in said and "ZeroDivisionError" in said


def test_a_stage_follows_its_chapter_and_a_borrowed_one_is_skipped(tmp_path, made_up, capsys):
    kinds = dict.fromkeys(outline.notebooks()[2].items, "right")
    for taken, step in [(0, "Next: stage 1 in w1_"), (1, ", in 03_")]:
        made_up.save(made_up.student(kinds, taken=taken)[0], tmp_path)
        assert step in progress(tmp_path, capsys)


def test_a_folder_without_notebooks_is_an_error(tmp_path, capsys):
    assert main(["progress", str(tmp_path)]) != 0
    assert "no notebooks" in capsys.readouterr().err
