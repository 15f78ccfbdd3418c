"""Which file `rendu` reads, and what it may replace."""

import os

import pytest
from test_handin import cli, small_exam

from hax606x.copies import find_exam
from hax606x.identity import file_name
from hax606x.notebooks import EXAM, LAB, read, write

MINE = file_name("A", "B")


def save(folder, *names):
    """Saves one exam under each name, the last one most recently."""
    for time, name in enumerate(names):
        write(small_exam(f"print({name!r})"), folder / name)
        os.utime(folder / name, (1e9 + time, 1e9 + time))


@pytest.mark.parametrize("names", [[EXAM], [MINE], ["mon examen.ipynb"], [EXAM, "x.ipynb", MINE]])
def test_the_students_notebook_is_found(project, names):
    (project / EXAM).unlink()
    save(project, *names)
    assert (project / LAB).exists() and find_exam(project, MINE).name == names[-1]


def test_save_as_may_save_the_original_again(tmp_path):
    save(tmp_path, "x.ipynb", MINE)
    write(read(tmp_path / MINE), tmp_path / EXAM)
    assert find_exam(tmp_path, MINE).name == MINE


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
