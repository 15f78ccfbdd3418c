"""Which file `rendu` reads, whose it is, and what becomes of an earlier copy."""

import json
import os
import subprocess
import time
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell
from terminal import COMMAND, COPY, MINE, ROOT, files_in, rendu, small_exam

from hax606x.notebooks.copies import age, find_exam, option, stamp
from hax606x.notebooks.files import EXAM, read, write
from hax606x.notebooks.rendu import save
from hax606x.notebooks.signature import check_file_name, file_name, sign

THEIRS = "tp_final_HAX606X_Ef_Gh.ipynb"


@pytest.fixture(autouse=True)
def outside_jupyterlab(monkeypatch):
    monkeypatch.delenv("JUPYTER_SERVER_ROOT", raising=False)


def save_at(second, notebook, path):
    write(notebook, path)
    os.utime(path, (1e9 + second, 1e9 + second))


def save_in_turn(folder, *names):
    for second, name in enumerate(names):
        save_at(second, small_exam(f"print({name!r})"), folder / name)


def signed(answer="1"):
    return small_exam(answer, first="Ab", last="Cd")


def hand_in(source_saved=0):
    copy = signed()
    stamp(copy, MINE, 1e9 + source_saved)
    return copy


def choices(folder):
    """The files that the question offers, in its order."""
    with pytest.raises(ValueError, match="lequel") as asked:
        find_exam(folder, "Ab", "Cd")
    return [Path(path) for path in str(asked.value).split('"')[1::2]]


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
    assert find_exam(tmp_path, "Ab", "Cd") == tmp_path / names[-1]


def test_what_is_not_the_students_exam_is_passed_over(project):
    save_in_turn(project, f".ipynb_checkpoints/{MINE}", f"._{MINE}", f"env/a/{EXAM}")
    (project / "env/pyvenv.cfg").touch()
    for name in (COPY, f"out/{MINE}", "rendu/ancienne_copie_1.ipynb"):
        write(hand_in(), project / name)
    assert find_exam(project, "Ab", "Cd") == project / EXAM


def test_a_copy_saved_under_another_name_is_an_exam(tmp_path):
    save_at(0, signed(), tmp_path / MINE)
    save_at(1, hand_in(), tmp_path / "rendu/final.ipynb")
    assert choices(tmp_path) == [tmp_path / "rendu/final.ipynb", tmp_path / MINE]


def test_a_copy_that_outlived_its_source_is_not_replaced_by_a_backup(tmp_path):
    save_at(0, signed(), tmp_path / "backup" / MINE)
    save_at(2, hand_in(source_saved=1), tmp_path / COPY)
    assert choices(tmp_path) == [tmp_path / COPY, tmp_path / "backup" / MINE]
    (tmp_path / "backup" / MINE).unlink()
    assert choices(tmp_path) == [tmp_path / COPY]


@pytest.mark.parametrize("mark", ["0123456789ab", True], ids=["2.0.0", "3.0.0"])
def test_an_earlier_versions_copy_is_neither_taken_nor_passed_over(tmp_path, mark):
    old = signed()
    old.metadata.handed_in = mark
    save_at(0, signed(), tmp_path / MINE)
    save_at(1, old, tmp_path / COPY)  # edited, or only opened: there is no telling
    assert choices(tmp_path) == [tmp_path / COPY, tmp_path / MINE]

    save(hand_in(), tmp_path / COPY)
    (tmp_path / MINE).unlink()
    save_at(2, signed(), tmp_path / EXAM)
    assert find_exam(tmp_path, "Ab", "Cd") == tmp_path / EXAM


def test_running_a_copys_last_cell_is_not_an_edit(tmp_path):
    opened = hand_in()
    opened.cells.append(new_code_cell(""))  # what Shift+Enter adds
    save_at(1, signed("2"), tmp_path / EXAM)
    save_at(2, opened, tmp_path / COPY)
    assert find_exam(tmp_path, "Ab", "Cd") == tmp_path / EXAM


@pytest.mark.parametrize("copy_saved", [1, 3])
def test_dates_do_not_rank_an_edited_copy_and_a_source_saved_since(
    tmp_path, copy_saved
):
    edited = hand_in()
    edited.cells[2].source = "2"
    save_at(copy_saved, edited, tmp_path / COPY)
    save_at(2, signed(), tmp_path / MINE)
    assert set(choices(tmp_path)) == {tmp_path / COPY, tmp_path / MINE}


def test_work_done_in_the_copy_is_handed_in_and_stays_so(tmp_path):
    save_at(0, signed("print('first')"), tmp_path / EXAM)
    rendu(tmp_path)
    copy = read(tmp_path / COPY)
    copy.cells[2].source = "print('second')"
    write(copy, tmp_path / COPY)
    for _ in range(2):
        assert rendu(tmp_path, "--force").returncode == 0
        assert read(tmp_path / COPY).cells[2].outputs[0].text == "second\n"
        assert read(tmp_path / "rendu/ancienne_copie_1.ipynb") == copy


@pytest.mark.parametrize(
    ("name", "backup", "later", "asks"),
    [
        (MINE, signed(), signed(), True),
        (MINE, signed(), small_exam(), True),
        (EXAM, signed(), signed(), True),
        (EXAM, small_exam(), small_exam(), True),
        (EXAM, signed(), small_exam(), False),  # ours, just pulled
        (EXAM, signed(), small_exam(first="Ef", last="Gh"), False),
    ],
)
def test_a_terminal_opened_in_a_subfolder(
    tmp_path, monkeypatch, name, backup, later, asks
):
    monkeypatch.setenv("JUPYTER_SERVER_ROOT", str(tmp_path))
    here = tmp_path / "backup"
    save_at(1, backup, here / name)
    save_at(0, later, tmp_path / name)
    write(hand_in(source_saved=1), tmp_path / COPY)
    assert find_exam(here, "Ab", "Cd") == here / name
    save_at(2, later, tmp_path / name)
    if asks:
        assert choices(here) == [tmp_path / name, here / name]
    else:
        assert find_exam(here, "Ab", "Cd") == here / name


def test_a_backup_that_was_copied_later_is_not_taken_for_the_latest(tmp_path):
    backup = tmp_path / "backup" / MINE
    save_at(0, signed("'new'"), tmp_path / MINE)
    save_at(1, signed("'old'"), backup)
    assert choices(tmp_path) == [backup, tmp_path / MINE]
    save_at(1, signed("'new'"), backup)
    assert find_exam(tmp_path, "Ab", "Cd") == backup


@pytest.mark.parametrize("source", [{}, {"source": None}])
def test_a_damaged_older_exam_does_not_stop_the_search(tmp_path, source):
    cell = {"cell_type": "markdown", "metadata": {}} | source
    (tmp_path / EXAM).write_text(json.dumps(signed() | {"cells": [cell]}))
    os.utime(tmp_path / EXAM, (0, 0))
    save_at(1, signed(), tmp_path / MINE)
    assert find_exam(tmp_path, "Ab", "Cd") == tmp_path / MINE
    with pytest.raises(ValueError, match="abîmé"):
        read(tmp_path / EXAM)


def test_a_terminal_opened_among_the_copies(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_SERVER_ROOT", str(tmp_path))
    write(hand_in(source_saved=0), tmp_path / COPY)
    save_at(1, signed("'new'"), tmp_path / MINE)
    assert choices(tmp_path / "rendu") == [tmp_path / MINE, tmp_path / COPY]


def test_whatever_was_done_last_is_taken_or_offered_first(tmp_path, rng):
    """A student edits, saves under other names, hands in, and opens the copy."""
    names = [EXAM, MINE, f"a/{MINE}", "b.ipynb", f"rendu/{MINE}", "rendu/c.ipynb"]
    for turn in range(12):
        path = tmp_path / rng.choice(names)
        exam = read(path) if path.exists() else signed()
        exam.cells[2].source = str(1000 + turn)
        save_at(2 * turn, exam, path)
        try:
            assert find_exam(tmp_path, "Ab", "Cd") == path
        except ValueError:
            assert choices(tmp_path)[0] == path
        if path != tmp_path / COPY and rng.random() < 0.5:
            stamp(exam, MINE, path.stat().st_mtime)
            save(exam, tmp_path / COPY)


@pytest.mark.parametrize("name", [MINE, COPY])
def test_a_save_that_lands_during_the_run_is_not_a_success(tmp_path, name):
    late = tmp_path / "late.json"
    write(signed("'late'"), late)
    (tmp_path / "autosave.py").write_text(
        f"import shutil\nshutil.copy({str(late)!r}, {str(tmp_path / name)!r})"
    )
    write(signed("__import__('autosave')"), tmp_path / name)
    result = rendu(tmp_path, "--force", PYTHONPATH=f"{tmp_path}{os.pathsep}{ROOT}")
    assert result.returncode == 1 and "modifié depuis sa lecture" in result.stderr
    assert (tmp_path / name).read_bytes() == late.read_bytes()
    assert find_exam(tmp_path, "Ab", "Cd") == tmp_path / name


def test_the_last_lines_say_what_was_read_and_when_it_was_saved(tmp_path):
    write(small_exam("1 / 0"), tmp_path / EXAM)
    os.utime(tmp_path / EXAM, (time.time() - 3.5 * 3600,) * 2)
    arguments = [*COMMAND, "rendu", "Ab", "Cd"]
    result = subprocess.run(
        arguments, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    *_, source, saved, copy = result.stdout.decode(errors="replace").splitlines()
    assert source.endswith(f" {tmp_path / EXAM}") and "il y a 3 h" in saved
    assert copy.endswith(f" {tmp_path / COPY}")


@pytest.mark.parametrize(
    ("seconds", "words"), [(-60, "0 s"), (630, "10 min"), (4 * 86400, "4 j")]
)
def test_age(seconds, words):
    assert age(time.time() - seconds).startswith(f"il y a {words} (")


@pytest.mark.skipif(os.name == "nt", reason="a POSIX shell")
@pytest.mark.parametrize("folder", ["l'an 2", '$x `a` \\ "b"'])
def test_a_choice_can_be_pasted(folder):
    line = f"printf %s {option(Path(folder, MINE))}"
    printed = subprocess.check_output(line, shell=True, text=True)
    assert printed == f"--notebook{folder}/{MINE}"


@pytest.mark.parametrize(
    "names",
    [[MINE, EXAM], [f"mon-tp/{EXAM}", EXAM], [EXAM, f"a/{EXAM}"], [MINE, THEIRS]],
)
def test_doubt_is_a_question(tmp_path, names):
    save_in_turn(tmp_path, *names)
    assert choices(tmp_path) == [tmp_path / name for name in reversed(names)]


def test_files_of_the_same_date_are_a_question(tmp_path):
    for folder in "ab":
        save_in_turn(tmp_path / folder, MINE)
    assert len(choices(tmp_path)) == 2


@pytest.mark.parametrize(
    ("name", "first", "last", "cause"),
    [
        (THEIRS, "Prénom", "Nom", "un autre nom"),
        ("tp_final_HAX606X_Ab_Cd-Ef.ipynb", "Prénom", "Nom", "un autre nom"),
        (MINE, "Ab", "Gh", 'NOM = "Gh"'),
        ("tp_final_HAX606X_Cd_Ab.ipynb", "Cd", "Ab", 'PRENOM = "Cd"'),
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
    filled, seed = sign(exam, "ab-ef", "E\u0301d")
    assert "NOM = « Nom »" in filled and "de 7 à 6" in seed
    assert exam.cells[0].source == 'PRENOM = "Àb  Ef"\nNOM = "Éd"  # groupe B'


def test_filling_is_told_even_if_the_seed_stays():
    first, last = sign(small_exam(), "Aaaa", "Bbbbb")
    assert "« Aaaa »" in first and "« Bbbbb »" in last
    assert sign(signed(), "Ab", "Cd") == []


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
