"""Which file `rendu` reads, whose it is, and what becomes of an earlier copy."""

import os
from pathlib import Path

import pytest
from terminal import COPY, MINE, files_in, rendu, small_exam

from hax606x.notebooks.copies import find_exam
from hax606x.notebooks.files import EXAM, read, write
from hax606x.notebooks.rendu import save
from hax606x.notebooks.signature import check_file_name, file_name, sign

THEIRS = "tp_final_HAX606X_Ef_Gh.ipynb"


def save_in_turn(folder, *names):
    for time, name in enumerate(names):
        write(small_exam(f"print({name!r})"), folder / name)
        os.utime(folder / name, (1e9 + time, 1e9 + time))


@pytest.mark.parametrize(
    "names",
    [
        ["mon-tp/a/mon examen.ipynb"],
        [EXAM, f"mon-tp/{MINE}"],
        [THEIRS, MINE],
        [EXAM, "tp_final_HAX606X_Àb_Çd.ipynb"],
        [EXAM, f"rendu/{MINE}"],  # saved there by hand, so not a hand-in
    ],
)
def test_the_only_exam_or_the_students_last_is_taken(tmp_path, names):
    save_in_turn(tmp_path, *names)
    assert find_exam(tmp_path, tmp_path / COPY) == tmp_path / names[-1]


def test_what_is_not_the_students_exam_is_passed_over(project):
    save_in_turn(project, f".ipynb_checkpoints/{MINE}", f"._{MINE}", f"env/a/{EXAM}")
    (project / "env/pyvenv.cfg").touch()
    handed_in = small_exam()
    handed_in.metadata.handed_in = True
    write(handed_in, project / COPY)
    write(handed_in, project / "out" / MINE)
    assert find_exam(project, project / "out" / MINE) == project / EXAM
    write(handed_in, project / MINE)  # taken out of rendu/ to go on working
    assert find_exam(project, project / "out" / MINE) == project / MINE


@pytest.mark.parametrize(
    "names",
    [[MINE, EXAM], [f"mon-tp/{EXAM}", EXAM], [EXAM, f"a/{EXAM}"], [MINE, THEIRS]],
)
def test_doubt_is_a_question(tmp_path, names):
    save_in_turn(tmp_path, *names)
    with pytest.raises(ValueError, match="lequel") as asked:
        find_exam(tmp_path, tmp_path / COPY)
    assert all(f'--notebook "{tmp_path / name}"' in str(asked.value) for name in names)


def test_files_of_the_same_date_are_a_question(tmp_path):
    for folder in "ab":
        save_in_turn(tmp_path / folder, MINE)
    with pytest.raises(ValueError, match="lequel"):
        find_exam(tmp_path, tmp_path / COPY)


@pytest.mark.parametrize(
    ("name", "first", "last", "cause"),
    [
        (THEIRS, "Prénom", "Nom", "un autre nom"),
        ("tp_final_HAX606X_Ab_Cd-Ef.ipynb", "Prénom", "Nom", "un autre nom"),
        (MINE, "Ab", "Gh", 'NOM = "Gh"'),
        (MINE, "", "", "PRENOM est vide"),
    ],
)
def test_a_notebook_that_is_not_the_students(tmp_path, name, first, last, cause):
    write(small_exam(first=first, last=last), tmp_path / name)
    result = rendu(tmp_path, "--notebook", name)
    assert result.returncode == 1 and cause in result.stderr
    assert files_in(tmp_path) == {name}


@pytest.mark.parametrize("end", ["Prenom_Nom (1)", "àb_CD-Copy1", "brouillon"])
def test_a_copys_suffix_is_not_another_name(end):
    check_file_name(Path(f"tp_final_HAX606X_{end}.ipynb"), "Ab", "Cd")


def test_only_a_placeholder_is_filled():
    exam = small_exam(first="Àb  Ef")
    exam.cells[0].source += "  # groupe B"
    assert sign(exam, "ab-ef", "E\u0301d") == (7, 6)
    assert exam.cells[0].source == 'PRENOM = "Àb  Ef"\nNOM = "Éd"  # groupe B'


def test_a_name_stays_text():
    name, exam, names = "a\"'; raise SystemExit #\n{1}", small_exam(), {}
    sign(exam, "Ab", name)
    exec(exam.cells[0].source, names)
    assert names["NOM"] == name


@pytest.mark.parametrize(
    ("first", "last", "expected"),
    [("Éa Bç", "d’Œu", "Ea-Bc_d-Oeu"), ("..a", " b／c_d ", "a_b-c-d")],
)
def test_file_name(first, last, expected):
    assert file_name(first, last) == f"tp_final_HAX606X_{expected}.ipynb"


@pytest.mark.parametrize("name", [" ", "..", "a/b", "a\\b", "a" * 101, "NOM"])
def test_bad_names_are_refused(name):
    with pytest.raises(ValueError):
        file_name("Ab", name)


def test_every_earlier_copy_is_kept(tmp_path):
    kept = [save(small_exam(str(n)), tmp_path / COPY) for n in range(3)]
    sources = [read(path).cells[2].source for path in [*kept[1:], tmp_path / COPY]]
    assert sources == ["0", "1", "2"]


def test_neither_the_source_nor_a_copy_is_replaced_unasked(tmp_path):
    save_in_turn(tmp_path, COPY.as_posix(), MINE)
    before = {name: (tmp_path / name).read_bytes() for name in files_in(tmp_path)}
    assert "--force" in rendu(tmp_path).stderr
    assert "remplacerait" in rendu(tmp_path, "--output-dir", ".", "--force").stderr
    assert before == {n: (tmp_path / n).read_bytes() for n in files_in(tmp_path)}


def test_a_failed_write_leaves_the_earlier_copy_in_place(tmp_path):
    write(small_exam("print('x' * 500_000)"), tmp_path / MINE)
    (tmp_path / "rendu").mkdir()
    (tmp_path / COPY).write_text("earlier")
    result = rendu(tmp_path, "--notebook", MINE, "--force", room=200_000)
    assert "n'a pas pu être écrit" in result.stderr
    assert files_in(tmp_path / "rendu") == {MINE}
    assert (tmp_path / COPY).read_text() == "earlier"
