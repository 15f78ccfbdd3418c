"""Moodle's archive and worksheet, as imitated from its source code."""

import zipfile

import pytest
from staffroom import ENGLISH, entry, table, write_archive, write_worksheet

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


@pytest.mark.parametrize(
    "options, grade",
    [
        ({}, "12,25"),
        ({"maximum": "100,00"}, "61,25"),
        ({"header": ENGLISH, "maximum": "10.00"}, "6.12"),
    ],
)
def test_only_the_grade_changes(tmp_path, options, grade):
    path = write_worksheet(
        tmp_path / "f.csv", {"12": 'Bb, "Éa"', "13": "Cc"}, **options
    )
    header, rows = worksheet.read_worksheet(path)
    rows[0].fill(0.61249)
    worksheet.write_worksheet(header, rows, tmp_path / "out.csv")
    expected = table(path)
    expected[1][3] = grade
    assert table(tmp_path / "out.csv") == expected and rows[0].id == "12"


def test_a_worksheet_saved_by_a_french_spreadsheet(tmp_path):
    text = (
        "Identifiant;Nom complet;Note;Note maximale\r\nParticipant4;Éa, Bb;;20\r\n;;;"
    )
    (tmp_path / "f.csv").write_bytes(text.encode("cp1252"))
    _, (row,) = worksheet.read_worksheet(tmp_path / "f.csv")
    assert str(row) == "Éa, Bb (n° 4)"


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"", "n'a pas les colonnes"),
        (b"PK\x03\x04\x00\xff\r\x00", "n'a pas les colonnes"),
        (b"Identifier,Grade,Scale\nParticipant 1,,A", "noté en points"),
        (b"Identifiant,Note,Note maximale\nParticipant1,,20,00", "Participant1"),
    ],
)
def test_another_file_is_refused(tmp_path, content, cause):
    (tmp_path / "f.csv").write_bytes(content)
    with pytest.raises(ValueError, match=cause):
        worksheet.read_worksheet(tmp_path / "f.csv")


def found(copies, **fields):
    row = worksheet.Row([*fields.values()], {key: i for i, key in enumerate(fields)})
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


@pytest.mark.parametrize("group", ["Aa & Bb", "Aa &amp; Bb"])
def test_a_group_named_with_an_ampersand(tmp_path, group):
    (deposit,), _ = received(tmp_path, {entry("Aa amp; Bb", 7): "x"})
    assert found({"7": deposit.name}, id="Participant1", group=group) == "7"
