"""Which file `rendu` reads, whose it is, and what becomes of an earlier copy."""

import json
import os
import re
import subprocess
import time
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from nbformat.v4 import new_code_cell
from terminal import COMMAND, COPY, MINE, ROOT, files_in, rendu, small_exam

from hax606x.init import lay_out
from hax606x.notebooks.console import quoted
from hax606x.notebooks.copies import UNTOUCHED, age, find_exam, fingerprint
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


def hand_in():
    copy = signed("'handed in'")
    copy.metadata.handed_in = fingerprint(copy)
    return copy


def question(folder):
    with pytest.raises(ValueError, match="lequel") as asked:
        find_exam(folder, "Ab", "Cd")
    return str(asked.value)


def choices(folder):
    return {Path(path) for path in question(folder).split('"')[1::2]}


def test_no_date_decides_between_two_texts(tmp_path, rng):
    names = [EXAM, MINE, f"a/{MINE}", "b.ipynb", f"rendu/{MINE}", "rendu/c.ipynb"]
    kept = rng.choice(names, rng.integers(1, 4), replace=False)
    answers = {tmp_path / name: str(rng.integers(2)) for name in kept}
    for path, answer in answers.items():
        save_at(rng.integers(99), signed(answer), path)
    if len({*answers.values()}) == 1:
        assert find_exam(tmp_path, "Ab", "Cd") in answers
    else:
        assert sorted(answers[path] for path in choices(tmp_path)) == ["0", "1"]


def test_the_question_shows_each_save_and_where_the_texts_differ(tmp_path):
    save_at(0, small_exam("1", "2 + 2", "3"), tmp_path / EXAM)
    write(small_exam("1", "", "3"), tmp_path / MINE)
    mine, other = re.findall(r"il y a \d+ (\w+).*\n.* : (.*)", question(tmp_path))
    assert (mine, other) == (("s", "Q2 (6)"), ("j", "Q2 (11)"))


@pytest.mark.skipif(os.name == "nt", reason="a pseudo-terminal")
@pytest.mark.parametrize(("typed", "status"), [(b"\n7\n2\n", 0), (b"\n\x04", 1)])
def test_in_a_terminal_a_number_answers_and_enter_does_not(tmp_path, typed, status):
    write(signed("print('named')"), tmp_path / MINE)
    write(signed("print('other')"), tmp_path / EXAM)
    keyboard, terminal = os.openpty()
    os.write(keyboard, typed)
    assert rendu(tmp_path, stdin=terminal).returncode == status
    written = [read(path).cells[2].source for path in tmp_path.glob("rendu/*")]
    assert written == ["print('other')"] * (1 - status)


def test_what_holds_no_work_of_the_students_is_passed_over(project):
    list(lay_out(project / "exercices", exercises=True))
    save_in_turn(project, f".ipynb_checkpoints/{MINE}", f"._{MINE}", f"env/a/{EXAM}")
    (project / "env/pyvenv.cfg").touch()
    write(small_exam(first="Ef", last="Gh"), project / THEIRS)
    write(signed("'set aside'"), project / "rendu/ancienne_copie_1.ipynb")
    opened = hand_in()
    opened.cells.append(new_code_cell(""))  # what Shift+Enter adds
    write(opened, project / COPY)
    opened.metadata.handed_in = {"text": opened.metadata.handed_in}  # as 4.0.0 wrote
    write(opened, project / "out" / MINE)
    with zipfile.ZipFile(ROOT / "tests/fixtures/format-4.zip") as archive:
        archive.extract(EXAM, project / "v4")
    save_at(0, signed(), project / "a/mon examen.ipynb")
    ours = [fingerprint(read(project / name)) for name in (EXAM, f"exercices/{EXAM}")]
    assert {*ours} <= UNTOUCHED, "add these to UNTOUCHED"
    assert find_exam(project, "Ab", "Cd") == project / "a/mon examen.ipynb"


def test_a_misspelt_name_or_a_damaged_file_may_be_the_students(tmp_path):
    write(signed(), tmp_path / MINE)
    write(small_exam(first="Ab", last="Cdd"), tmp_path / "a.ipynb")
    (tmp_path / EXAM).write_text(json.dumps({"cells": [{"source": None}]}))
    assert len(choices(tmp_path)) == 3 and "Abîmé" in question(tmp_path)


@pytest.mark.parametrize("mark", ["0123456789ab", True, {"text": "0123456789ab"}])
def test_a_copy_that_may_have_been_edited_counts(tmp_path, mark):
    copy = signed("2")
    copy.metadata.handed_in = mark
    write(copy, tmp_path / COPY)
    write(signed(), tmp_path / MINE)
    assert choices(tmp_path) == {tmp_path / COPY, tmp_path / MINE}


def test_work_done_in_the_copy_is_handed_in_and_still_counts(tmp_path):
    write(signed("print('first')"), tmp_path / EXAM)
    rendu(tmp_path)
    assert not (tmp_path / COPY).stat().st_mode & 0o222
    copy = read(tmp_path / COPY)
    copy.cells[2].source = "print('second')"
    write(copy, tmp_path / COPY)
    assert rendu(tmp_path, "--force", "--notebook", COPY).returncode == 0
    assert read(tmp_path / COPY).cells[2].outputs[0].text == "second\n"
    assert read(tmp_path / "rendu/ancienne_copie_1.ipynb") == copy
    assert choices(tmp_path) == {tmp_path / COPY, tmp_path / EXAM}


def test_a_terminal_opened_in_a_subfolder_sees_all_of_jupyterlabs(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("JUPYTER_SERVER_ROOT", str(tmp_path))
    write(hand_in(), tmp_path / COPY)
    write(signed("'new'"), tmp_path / MINE)
    assert find_exam(tmp_path / "rendu", "Ab", "Cd") == tmp_path / MINE
    write(signed("'old'"), tmp_path / "backup" / MINE)
    assert choices(tmp_path / "backup") == {tmp_path / MINE, tmp_path / "backup" / MINE}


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
    line = f"printf %s {quoted(Path(folder, MINE))}"
    printed = subprocess.check_output(line, shell=True, text=True)
    assert printed == f"{folder}/{MINE}"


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


def test_a_windows_path_is_in_double_quotes(monkeypatch):
    monkeypatch.setattr("hax606x.notebooks.console.os", SimpleNamespace(name="nt"))
    assert quoted(r"C:\Mes cours\tp") == r'"C:\Mes cours\tp"'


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
    assert (
        "remplacerait"
        in rendu(tmp_path, "--output-dir", ".", "--force", "--notebook", MINE).stderr
    )
    assert before == {n: (tmp_path / n).read_bytes() for n in files_in(tmp_path)}


def test_a_failed_write_leaves_the_earlier_copy_in_place(tmp_path):
    write(small_exam("print('x' * 500_000)"), tmp_path / MINE)
    (tmp_path / "rendu").mkdir()
    (tmp_path / COPY).write_text("earlier")
    result = rendu(tmp_path, "--notebook", MINE, "--force", room=200_000)
    assert "n'a pas pu être écrit" in result.stderr
    assert files_in(tmp_path / "rendu") == {MINE}
    assert (tmp_path / COPY).read_text() == "earlier"
