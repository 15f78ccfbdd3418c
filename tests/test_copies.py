"""Which file `rendu` reads, and what it may replace."""

import os

import pytest
from conftest import ROOT
from test_handin import cli, small_exam

from hax606x.notebooks.copies import AS_SHIPPED, find_exam, version
from hax606x.notebooks.identity import file_name
from hax606x.notebooks.files import EXAM, LAB, fingerprint, read, write

MINE = file_name("A", "B")


def found(folder):
    return find_exam(folder, folder / "rendu" / MINE)[0]


def save(folder, *names):
    """Saves one exam under each name, the last one most recently."""
    for time, name in enumerate(names):
        write(small_exam(f"print({name!r})"), folder / name)
        os.utime(folder / name, (1e9 + time, 1e9 + time))


@pytest.mark.parametrize("names", [[EXAM], [MINE], ["mon examen.ipynb"], [EXAM, "x.ipynb", MINE]])
def test_the_students_notebook_is_found(project, names):
    (project / EXAM).unlink()
    save(project, *names)
    assert (project / LAB).exists() and found(project).name == names[-1]


@pytest.mark.acceptance
def test_the_shipped_exam_is_marked_as_such():
    assert version(ROOT / EXAM).state == AS_SHIPPED, "run `python -m hax606x sync --release`"


@pytest.mark.parametrize("name", [EXAM, "brouillon.ipynb", f"exercices/{EXAM}"])
@pytest.mark.parametrize("mark", ["edited", "handed_in"])
def test_work_wins_over_an_untouched_template_saved_later(tmp_path, name, mark):
    for file, key in [(name, mark), (MINE, "as_shipped")]:
        exam = small_exam(f"print({file!r})")
        exam.metadata[key] = fingerprint(exam)
        write(exam, tmp_path / file)
    assert found(tmp_path) == tmp_path / name


def test_save_as_may_save_the_original_again(tmp_path):
    save(tmp_path, "x.ipynb", MINE)
    write(read(tmp_path / MINE), tmp_path / EXAM)
    assert found(tmp_path).name == MINE


@pytest.mark.parametrize("names", [[MINE, EXAM], [EXAM, "brouillon.ipynb"]])
def test_doubt_is_a_question(tmp_path, names):
    save(tmp_path, *names)
    asked = cli(tmp_path, "rendu", "A", "B")
    assert asked.returncode == 1 and all(f'--notebook "{name}"' in asked.stderr for name in names)
    answered = cli(tmp_path, "rendu", "A", "B", "--notebook", names[0])
    assert names[0] in answered.stdout.splitlines()[0]
    assert read(tmp_path / "rendu" / MINE).cells[2].outputs[0].text == names[0] + "\n"


def test_force_never_overwrites_the_source(tmp_path):
    save(tmp_path, EXAM, MINE)
    before = (tmp_path / MINE).read_bytes()
    result = cli(tmp_path, "rendu", "A", "B", "--output-dir", ".", "--force")
    assert "écraserait" in result.stderr and (tmp_path / MINE).read_bytes() == before


def test_force_replaces_an_untouched_copy_even_beside_the_source(tmp_path):
    save(tmp_path, EXAM)
    arguments = ["rendu", "A", "B", "--output-dir", "."]
    assert cli(tmp_path, *arguments).returncode == 0
    write(small_exam("print('new')"), tmp_path / EXAM)
    assert "--force" in cli(tmp_path, *arguments).stderr
    assert cli(tmp_path, *arguments, "--force").returncode == 0
    assert read(tmp_path / MINE).cells[2].outputs[0].text == "new\n"
    assert {path.name for path in tmp_path.iterdir()} == {EXAM, MINE}


def test_force_keeps_every_edited_copy(tmp_path):
    save(tmp_path, EXAM)
    cli(tmp_path, "rendu", "A", "B")
    for number in (1, 2):
        copy = read(tmp_path / "rendu" / MINE)
        copy.cells[1].source += f" edit {number}"
        write(copy, tmp_path / "rendu" / MINE)
        assert f"ancienne_copie_{number}" in cli(tmp_path, "rendu", "A", "B", "--force").stdout
    for number in (1, 2):
        assert f"edit {number}" in (tmp_path / f"rendu/ancienne_copie_{number}.ipynb").read_text()
