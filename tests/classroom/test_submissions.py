import pytest

from mlp_course.classroom.submissions import by_student


def owners(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return {who: [path.name for path in paths] for who, paths in by_student(folder).items()}


@pytest.mark.parametrize(
    ("name", "student"),
    [
        ("s one/week 1/01_math.ipynb", "s one"),
        ("s_01_01_math.ipynb", "s_01"),
        ("学生 - 01_math (1).ipynb", "学生"),
        ("e\u0301_mynet.py", "é"),
        ("s one_4711_assignsubmission_file_01_math.ipynb", "s one_4711"),
        ("s one_4711_assignsubmission_file/01_math.ipynb", "s one_4711"),
        ("sone_4711_99012_01_math-1.ipynb", "sone_4711"),
        ("sone_LATE_4711_99012_mynet.py", "sone_4711"),
        ("Week 1_s123_attempt_2020-01-31-09-00-59_01_math.ipynb", "s123"),
    ],
)
def test_each_layout_names_its_student(name, student, tmp_path):
    assert list(owners(tmp_path, name)) == [student]


def test_leftovers_are_not_handed_in(tmp_path):
    leftovers = [".ipynb_checkpoints/a.ipynb", "__MACOSX/a.ipynb", "v/pyvenv.cfg", "v/mynet.py"]
    names = ["s/a.ipynb", "index.html", ".DS_Store", *(f"s/{name}" for name in leftovers)]
    assert owners(tmp_path, *names) == {"s": ["a.ipynb"]}


@pytest.mark.parametrize("name", ["01_math.ipynb", "homework.ipynb"])
def test_a_file_that_names_nobody_stops_the_run(name, tmp_path):
    with pytest.raises(ValueError, match=f"who handed in {name}"):
        owners(tmp_path, "s/01_math.ipynb", name)


@pytest.mark.parametrize("joint", "/_")
def test_a_class_inside_one_more_folder_is_not_taken_for_one_student(joint, tmp_path):
    with pytest.raises(ValueError, match="several students"):
        owners(tmp_path, *(f"export/{student}{joint}01_math.ipynb" for student in "ab"))
