"""Moodle's archive, imitated, and its worksheet, as Moodle 5.0.2 wrote it."""

import os
import re
import shutil
import zipfile
from datetime import datetime

import pytest
from staffroom import FRENCH, ROOT, entry, table, write_archive

from hax606x.classroom import worksheet
from hax606x.classroom.archive import deposits, feedback_path, open_archive
from hax606x.classroom.course import Copy, Course

FILE = "tp_final_HAX606X_Aa_Bb.ipynb"


def received(tmp_path, files, day=1):
    return deposits(open_archive(write_archive(tmp_path / f"{day}.zip", files, day)))


@pytest.mark.parametrize(
    "prefix, name, number",
    [
        ("Aa Bb_12_assignsubmission_file/", "Aa Bb", "12"),
        ("Aa Bb_12_assignsubmission_file_/", "Aa Bb", "12"),
        ("Aa Bb_12_assignsubmission_file_", "Aa Bb", "12"),
        ("Participant_12_assignsubmission_file/", "Participant", "12"),
        ("Groupe 3_7_assignsubmission_file/", "Groupe 3", "7"),
        ("Groupe par défaut_assignsubmission_file/", "Groupe par défaut", "0"),
        ("Groupe 3-Aa Bb_12_assignsubmission_file_/", "Groupe 3-Aa Bb", "12"),
        ("mes_copies/Bb, Éa [L3]_12_assignsubmission_file/", "Bb, Éa [L3]", "12"),
    ],
)
def test_every_layout(tmp_path, prefix, name, number):
    files = {prefix + FILE: "x", f"__MACOSX/{prefix}._{FILE}": "", "lisez-moi": ""}
    (deposit,), strays = received(tmp_path, files)
    assert (deposit.name, deposit.id) == (name, number)
    assert deposit.files() == {FILE: b"x"} and strays == ["lisez-moi"]
    # Moodle's import splits the folder's name on underscores.
    parts = feedback_path(deposit.id, deposit.name).split("_")
    assert parts[1:4] == [number, "assignsubmission", "file"]


def test_what_is_not_moodles_archive_is_refused(tmp_path):
    with pytest.raises(ValueError, match="aucun dépôt"):
        received(tmp_path, {FILE: "x"})
    with pytest.raises(ValueError, match="sans la décompresser"):
        open_archive(tmp_path)


def test_a_deposit_stays_in_its_folder_and_a_damaged_one_harms_no_other(tmp_path):
    path = tmp_path / "a.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(entry("Aa", 1, "../../../../x.py"), "fine")
        archive.writestr(entry("Bb", 2), "spoilt")
    path.write_bytes(path.read_bytes().replace(b"spoilt", b"SPOILT"))
    course = Course(tmp_path / "course", "tp")
    for deposit in deposits(open_archive(path))[0]:
        Copy(course, deposit.id, deposit.name).receive(deposit)
    fine, spoilt = course.copies()
    assert fine.file().resolve().is_relative_to(fine.folder)
    with pytest.raises(ValueError, match="abîmé"):
        spoilt.file()


def test_the_latest_archive_wins_in_any_order_and_every_version_is_kept(tmp_path, rng):
    texts = {day: str(rng.integers(3)) for day in range(1, 7)}
    course = Course(tmp_path / "course", "tp")
    copy, seen, shown = Copy(course, "1", "Aa"), [], set()
    for day in rng.permutation(list(texts)).tolist():
        (deposit,), _ = received(tmp_path, {entry("Aa", 1): texts[day]}, day)
        if not copy.is_newer_than(deposit):
            copy.receive(deposit)
        (copy,) = course.copies()
        seen.append(day)
        assert copy.file().read_text() == texts[max(seen)]
        shown.add(texts[max(seen)])
    assert {path.read_text() for path in course.root.rglob("*.ipynb")} == shown


def read_worksheet(path):
    return worksheet.Worksheet(path, [*worksheet.WRITTEN, "maximum"])


@pytest.mark.parametrize(
    "name, grade",
    [
        ("anonymous", "12,25"),
        ("english", "12.25"),
        ("french", "61,25"),
        ("french-graded", "12,25"),
        ("groups", "12,25"),
        ("workflow", "12,25"),
    ],
)
def test_only_our_rows_and_three_columns_go_back_to_moodle(tmp_path, name, grade):
    path = shutil.copy(ROOT / f"tests/fixtures/moodle/{name}.csv", tmp_path / "f.csv")
    os.utime(path, (1.8e9, 1.8e9))
    sheet = read_worksheet(path)
    row = sheet.rows[1]
    sheet.write({row.id: row.scaled(0.61249)}, tmp_path / "out.csv")
    header, (participant, written, date) = table(tmp_path / "out.csv")
    assert header in (
        ["Identifiant", "Note", "Dernière modification (note)"],
        ["Identifier", "Grade", "Last modified (grade)"],
    )
    assert (participant, written) == (table(path)[2][0], grade)
    assert re.fullmatch(r"[\d-]{10}T[\d:]{8}[+-]\d\d:\d\d", date)
    assert datetime.fromisoformat(date).timestamp() == 1.8e9


def test_a_worksheet_saved_by_a_french_spreadsheet(tmp_path):
    text = FRENCH.replace(",", ";") + "\r\nParticipant4;Éa, Bb;;12,5;20;-\r\n;;;"
    (tmp_path / "f.csv").write_bytes(text.encode("cp1252"))
    (row,) = read_worksheet(tmp_path / "f.csv").rows
    assert str(row) == "Éa, Bb (n° 4)"


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"", "n'a pas les colonnes"),
        (b"PK\x03\x04\x00\xff\r\x00", "n'a pas les colonnes"),
        (b"Identifier,Grade,Scale\nParticipant 1,,A", "noté en points"),
        (f"{FRENCH}\nParticipant1,Aa,,,20,00,-".encode(), "Participant1"),
        (f"{FRENCH}\nParticipant1,Aa,,abs,20,-".encode(), "Participant1"),
        (f"{FRENCH},Groupe\n1,,,,20,-,TD_1\n2,,,,20,-,TD 1".encode(), "deux groupes"),
    ],
)
def test_another_file_is_refused(tmp_path, content, cause):
    (tmp_path / "f.csv").write_bytes(content)
    with pytest.raises(ValueError, match=cause):
        read_worksheet(tmp_path / "f.csv")


def found(copies, **fields):
    row = worksheet.Row(fields)
    copy = row.find([Copy(None, number, name) for number, name in copies.items()])
    return copy and copy.id


def test_a_row_finds_its_own_copy_and_no_other():
    namesakes = {"1": "Aa Bb", "2": "Aa Bb"}
    assert found(namesakes, id="Participant2", name="Aa Bb") == "2"
    assert found(namesakes, id="Participant3", name="Aa Bb") is None
    assert found({"1": "Participant"}, id="Participant1") == "1"
    assert found({"1": "Participant"}, id="Participant1", name="Aa Bb") == "1"
    assert found({"1": "G-Aa Bb"}, id="Participant1", name="Aa Bb", group="G") == "1"
    with pytest.raises(ValueError, match="Cc Dd.*Aa Bb"):
        found(namesakes, id="Participant2", name="Cc Dd")


def test_a_groups_number_is_not_a_participants():
    groups = {"1": "Groupe A", "2": "Groupe B"}
    assert found(groups, id="Participant1", name="Aa Bb", group="Groupe B") == "2"
    assert found(groups, id="Participant1", name="Aa Bb", group="Groupe C") is None
    assert found(groups, id="Participant1", group="Groupe C") is None
    with pytest.raises(ValueError, match="Groupe A"):
        found(groups, id="Participant1")


@pytest.mark.parametrize(
    "group", ["Groupe 1.1", "Groupe 1-1", "groupe 11", "Groupé 11"]
)
def test_a_group_that_handed_in_nothing_gets_no_neighbours_mark(group):
    assert found({"1": "Groupe 11"}, id="Participant1", name="Aa", group=group) is None


@pytest.mark.parametrize("group", ["Aa & Bb", "Aa &amp; Bb"])
def test_a_group_named_with_an_ampersand(tmp_path, group):
    (deposit,), _ = received(tmp_path, {entry("Aa amp; Bb", 7): "x"})
    assert found({"7": deposit.name}, id="Participant1", group=group) == "7"
