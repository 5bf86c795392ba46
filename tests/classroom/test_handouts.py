from pathlib import Path

import nbformat

from mlp_course.cli import main

CHAPTERS = sorted(Path(__file__).parents[2].glob("notebooks/*.ipynb"))


def test_copying_the_chapters_keeps_a_learners_work(tmp_path, capsys):
    (tmp_path / "01_math.ipynb").write_bytes(b"mine")
    assert main(["notebooks", str(tmp_path)]) == 0
    assert capsys.readouterr().out.count("kept") == 1
    for chapter in CHAPTERS:
        expected = b"mine" if chapter.stem == "01_math" else chapter.read_bytes()
        assert (tmp_path / chapter.name).read_bytes() == expected


def test_a_class_gets_hints_and_checks_but_no_answers(tmp_path):
    main(["notebooks", str(tmp_path / "班级"), "--no-solutions"])
    for chapter in CHAPTERS:
        nbformat.validate(nbformat.read(copy := tmp_path / "班级" / chapter.name, 4))
        text, original = (path.read_text(encoding="utf-8") for path in (copy, chapter))
        assert "<summary>Solution" in original
        assert "<summary>Solution" not in text and "<summary>Answer" not in text
        for kept in ("<summary>Hint", "check(", "Check the claims"):
            assert text.count(kept) == original.count(kept)
