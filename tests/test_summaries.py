"""No student is dropped, and none is invented."""

import numpy as np
import pytest

from hax606x.grades import read_grades

HEADER = "Nom;Analyse;Géométrie;Finale"
STUDENTS = ["A;11,5;13;12", "B;7,25;9;8", "C;16;10,75;13,5", "D;9;8,5;9"]
GRADES = [[11.5, 13], [7.25, 9], [16, 10.75], [9, 8.5]]


@pytest.fixture
def read(tmp_path):
    def read(*lines, **options):
        (tmp_path / "notes.csv").write_text("\n".join(lines), encoding="utf-8")
        defaults = {"columns": ["Analyse", "Géométrie"], "outcome": "Finale", "pass_mark": 10}
        return read_grades(tmp_path / "notes.csv", **defaults | options)

    return read


def without_names(lines):
    return [line.partition(";")[2] for line in lines]


@pytest.mark.parametrize("place", [0, 4])
@pytest.mark.parametrize(
    "rows",
    [
        ["Moyenne générale;11;10;10"],
        ["Moyenne hors absents;10,9;10,3;10,6"],
        ["Moy. classe;10,9;10,3;10,6"],
        ["Écart-type;3,8;2;0"],
        ["Taux de réussite;50 %;50 %;50 %"],
        ["Total;43,75;41,25;42,5"],
        ["Coeff.;2;1;3", "ECTS;6;4;10"],
        ["Note max;20;20;20"],
        ["Nombre;4;4;4"],
        [";20;20;20"],
        [";10,9;10,3;10,6"],
        ["Max;16;13;13,5", "Mini;7,25;8,5;8", "Moy;10,9;10,3;10,6"],
    ],
)
def test_a_summary_is_left_out_at_either_edge(read, rows, place):
    grades = read(HEADER, *STUDENTS[:place], *rows, *STUDENTS[place:])
    assert grades.X.tolist() == GRADES
    assert grades.left_out == [(place + 2 + i, "ligne de synthèse") for i in range(len(rows))]


@pytest.mark.parametrize("place", [0, 2, 4])
@pytest.mark.parametrize("row", ["TOTAL;12;9;10", "Max;18;17;17,5", "Moy;6;7;6,5", "Z;0;0;0"])
def test_a_student_is_kept_anywhere(read, row, place):
    grades = read(HEADER, *STUDENTS[:place], row, *STUDENTS[place:])
    assert len(grades.y) == 5 and not grades.left_out


@pytest.mark.parametrize(
    "row",
    [
        ";12;9;10",
        "Poids;2;1;3",
        "Points;20;20;20",
        "Meilleure;16;13;13,5",
        "Ensemble;10,9;10,3;10,6",
        "Ensemble;10,94;10,31;10,63",
    ],
)
def test_a_doubtful_row_is_refused_and_the_remedy_settles_it(read, row):
    with pytest.raises(ValueError, match="ligne 6 : étudiant, ou ligne de synthèse"):
        read(HEADER, *STUDENTS, row)
    assert len(read(HEADER, *STUDENTS[:2], row, *STUDENTS[2:]).y) == 5


def test_the_best_student_may_head_a_table_that_ends_with_their_grades(read):
    grades = read(HEADER, "Z;18;17;17,5", *STUDENTS, "Max;18;17;17,5")
    assert grades.X.tolist() == [[18, 17], *GRADES]


def test_summaries_between_cohorts_that_no_column_names(read):
    summaries = ["Moyenne;10,9;10,3;10,6", "Min;7,25;8,5;8", "Max;16;13;13,5"]
    others = ["E;3;5;4", "F;18;15;17", "G;12;6;9", "Moyenne;11;8,67;10", "Max;18;15;17"]
    grades = read(HEADER, *STUDENTS, *summaries, *others)
    assert grades.X.tolist() == [*GRADES, [3, 5], [18, 15], [12, 6]]


def test_a_final_grade_may_be_the_sum_of_the_others(read):
    assert len(read(HEADER, "A;9;8;17", "B;7;5;12", "C;6;4,5;10,5", "D;2;3;5").y) == 4


def test_a_minimum_may_add_up_like_weights(read):
    assert len(read(HEADER, *STUDENTS, "E;2;8;5", "F;9;3;6", "Min;2;3;5").y) == 6


def test_a_statistic_may_leave_out_the_absent(read):
    assert read(HEADER, *STUDENTS, "E;19;ABI;", "Max;16;13;13,5").X.tolist() == GRADES


def test_remarks_that_all_look_like_titles(read):
    remarks = ["Remarque", "Moyenne", "Moyenne insuffisante", "", "Moyenne"]
    lines = list(map(";".join, zip([HEADER, *STUDENTS], remarks)))
    assert read(*lines).X.tolist() == read(*without_names(lines)).X.tolist() == GRADES


def test_a_title_in_place_of_a_name_is_never_a_student(read):
    with pytest.raises(ValueError, match="ligne 4 : étudiant, ou"):
        read(HEADER, *STUDENTS[:2], "Moyenne du groupe;12;12;12", *STUDENTS[2:])


def test_a_table_without_names(read):
    lines = without_names([HEADER, *STUDENTS])
    assert read(*lines).X.tolist() == GRADES
    with pytest.raises(ValueError, match="ligne 6 : étudiant, ou"):
        read(*lines, "10,94;10,31;10,63")
    with pytest.raises(ValueError, match="ligne 6, 7, 8 : étudiant, ou"):
        read(*lines, "10,94;10,31;10,63", "7,25;8,5;8", "16;13;13,5")
    with pytest.raises(ValueError, match="ligne 2 : étudiant, ou"):
        read(lines[0], "20;20;20", *lines[1:])


def test_a_student_number_tells_students_from_the_rest(read):
    lines = ["Numéro;" + HEADER, *(f"{2200 + i};{row}" for i, row in enumerate(STUDENTS))]
    assert len(read(*lines, "2204;Max;16;13;13,5", "2205;Z;20;20;20").y) == 6
    with pytest.raises(ValueError, match="ligne 6 : étudiant, ou"):
        read(*lines, ";Heures;18;12;15")


def test_a_valid_result_makes_a_student(read):
    lines = [HEADER, "A;11,5;13;ADM", "B;7,25;9;AJ", "C;16;10,75;ADM", "D;9;8,5;AJ"]
    for row in ["Max;16;13;ADM", ";20;20;ADM", "Z;10,94;10,31;ADM"]:
        assert len(read(*lines, row, pass_mark=None).y) == 5
    assert read(*lines, "Moyenne;10,9;10,3;ADM", pass_mark=None).X.tolist() == GRADES
    with pytest.raises(ValueError, match="ligne 6 : étudiant, ou"):
        read(*lines, "Barème;15;15;ADM", pass_mark=None)


def test_a_result_of_0_or_1_makes_a_student_unless_it_is_the_max(read):
    lines = [HEADER, "A;11,5;13;1", "B;7,25;9;0", "C;16;10,75;1", "D;9;8,5;0"]
    assert len(read(*lines, "Max;7,25;8,5;0", pass_mark=None).y) == 5
    assert read(*lines, "Max;16;13;1", pass_mark=None).X.tolist() == GRADES


def test_a_missing_cohort_is_refused_as_such(read):
    lines = map(";".join, zip([HEADER, *STUDENTS], ["Promo", "M1", "", "M1", "M1"]))
    with pytest.raises(ValueError, match="ligne 3, colonne « Promo » : la promotion manque"):
        read(*lines, cohort="Promo")


def test_a_table_of_summaries_only(read):
    with pytest.raises(ValueError, match="aucune ligne complète"):
        read(HEADER, "Moyenne;10,9;10,3;10,6")


SURNAMES = ["TOTAL", "Max", "Min", "Moy", "Somme", "Moyen", "Coeffe", "Nombre", "Mean"]
REMARKS = ["", "", "", "Moyenne insuffisante", "Moyenne", "Total à revoir", "Boursier"]
SUMMARIES = {
    "Moyenne": lambda marks: marks.mean(axis=0),
    "Moy. classe": lambda marks: marks.mean(axis=0),
    "Médiane": lambda marks: np.median(marks, axis=0),
    "Écart-type": lambda marks: marks.std(axis=0, ddof=1),
    "Min": lambda marks: marks.min(axis=0),
    "Max": lambda marks: marks.max(axis=0),
    "Total": lambda marks: marks.sum(axis=0),
    "Note max": lambda marks: [20, 20, 20],
    "Coeff.": lambda marks: [2, 1, 3],
}


def random_cohort(rng, year, worded):
    """Rows of a cohort between its summaries, and the marks of its students."""
    grades = rng.integers(8, 77, (rng.integers(8, 20), 2)) / 4
    grades[3:5] = [[4, 5], [15, 16]]
    marks = np.column_stack([grades, grades.mean(axis=1)])
    names = [f"Élève {year} {i}" for i in range(len(marks))]
    names[0], names[2], names[-1] = rng.choice(SURNAMES, 3, replace=False)
    remarks = [*rng.choice(REMARKS, len(marks) - 3), "Boursier", "", rng.choice(REMARKS)]
    rows = []
    for i, (name, remark, (a, b, final)) in enumerate(zip(names, remarks, marks)):
        outcome = ["AJ", "ADM"][int(final >= 10)] if worded else final
        identity = {"Promo": year, "Nom": name, "Numéro": 100 * year + i, "Remarque": remark}
        rows.append(identity | {"Analyse": a, "Géométrie": b, "Finale": outcome})
    for title in rng.choice(list(SUMMARIES), rng.integers(0, 4), replace=False):
        a, b, final = np.round(SUMMARIES[title](marks), 2)
        row = {"Titre": title, "Analyse": a, "Géométrie": b, "Finale": "" if worded else final}
        rows.insert(rng.choice([0, len(rows)]), row | {"Promo": rng.choice([str(year), ""])})
    return rows, marks


@pytest.mark.parametrize("worded", [False, True])
@pytest.mark.parametrize(
    "labels", ["Nom", "Nom Numéro Remarque", "Nom Remarque Promo", "Remarque", "Remarque Promo"]
)
def test_random_tables_give_exactly_their_students(read, rng, labels, worded):
    years = [2021, 2022, 2023] if "Promo" in labels else [2021]
    cohorts = [random_cohort(rng, year, worded) for year in years]
    header = [*labels.split(), "Analyse", "Géométrie", "Finale"]
    rows = [{header[0]: row.get("Titre")} | row for rows, _ in cohorts for row in rows]
    lines = [";".join(str(row.get(column, "")) for column in header) for row in rows]
    options = {"pass_mark": None if worded else 10, "cohort": "Promo" if len(years) > 1 else None}
    grades = read(";".join(header), *lines, **options)
    marks = np.vstack([marks for _, marks in cohorts])
    assert grades.X.tolist() == marks[:, :2].tolist()
    assert grades.y.tolist() == (marks[:, 2] >= 10).tolist()
    assert [line for line, _ in grades.left_out] == [
        line for line, row in enumerate(rows, 2) if "Titre" in row
    ]
