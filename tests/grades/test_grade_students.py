"""A student is a row with an identity of its own: none is dropped or invented."""

import pytest
from grade_samples import CLEAN, FINALS, assert_clean, read, with_column

NUMBERS = ["Numéro", 22000101, 22000102, 22000103, 22000104]
FIRST_NAMES = ["Prénom", "Alfa", "Bravo", "Charlie", "Delta"]
YEARS = ["Année", 2021, 2021, 2022, 2022]
NAMELESS = "".join(line.partition(";")[2] for line in FINALS.splitlines(True))
NUMBERED = with_column(FINALS, *NUMBERS)
TWO_NAMES = with_column(FINALS, *FIRST_NAMES)
DATED = with_column(NAMELESS, *YEARS)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (FINALS + ";/20;/20;", "sans note"),
        (FINALS + ";Vu et approuvé;;", "sans note"),
        (FINALS + "Fait en deux exemplaires;;;", "sans note"),
        (NUMBERED + ";Visa;Le secrétariat;;", "sans note"),
        (FINALS + "Moyenne hors absents;10,9;10,3;10", "synthèse"),
        (NUMBERED + ";Coeff.;2;1;3", "synthèse"),
        (DATED + "Écart-type;3,8;2;0", "synthèse"),
        (FINALS + "Élève F;ABI;10;10", "absence"),
        (FINALS + "Élève F;;;Césure", "absence"),
    ],
)
def test_rows_left_out(text, reason):
    grades = read(text, pass_mark=10)
    assert_clean(grades, left_out=[6])
    assert reason in grades.left_out[0][1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (FINALS + ";12;9;10", "sans identité"),
        (NUMBERED + ";Heures;18;12;15", "incomplète"),
        (TWO_NAMES + ";Part;0,5;0,5;1", "incomplète"),
        (FINALS + "Q1;8;8;9", "autre forme"),
        (TWO_NAMES + "Rappel;2021-22;8;8;9", "autre forme"),
        (DATED + "Ensemble;8;8;9", "autre forme"),
        (TWO_NAMES + "Moyenne;Boursiers;8;8;9", "à côté d'un nom"),
        (FINALS + "Max;16;13;10", "seul nom"),
        (FINALS + "Min de la promo;7;8;9", "seul nom"),
        (with_column(NAMELESS, "Groupe", *"ABAB") + "Médiane;8;8;9", "intitulé"),
        (FINALS + "Ensemble;10,9;10,3;10", "égale les moyennes"),
        (NAMELESS + "10,94;10,31;10", "égale les moyennes"),
        (FINALS + "Plafond;20;20;20", "barème"),
    ],
)
def test_a_doubtful_row_is_refused(text, cause):
    with pytest.raises(ValueError, match=f"ligne 6 : .*{cause}"):
        read(text, pass_mark=10)


def test_formulas_filled_far_below_the_students():
    with pytest.raises(ValueError, match="lignes 6, 7, .*sans identité"):
        read(CLEAN + ";0;0;AJ\n" * 30)


@pytest.mark.parametrize(
    "text",
    [
        TWO_NAMES + "Echo;TOTAL;12;9;10",
        TWO_NAMES + "Max;Élève F;20;20;20",
        TWO_NAMES + "Alfa;Élève F;12;9;10",
        NUMBERED + "22000105;Élève A;12;9;10",
        FINALS + "Moy Echo;12;9;10",
        FINALS + "Élève B-Cc;12;9;10",
        FINALS.replace("Élève B", "Aa (Bb)") + "Aa (Cc);12;9;10",
        FINALS.replace("Élève B", "Aa - Bb") + "Aa - Cc;12;9;10",
        NUMBERED + "22000105;Élève A (bis);12;9;10",
        FINALS + "Coeffe;0;0;0",
        FINALS.replace("Élève C", "Élève F;20;20;20\nÉlève C"),
        NAMELESS + "9;8,5;9,99",
        with_column(NAMELESS, "Oral", 3, 1, 2, 4) + "3;12;9;10",
    ],
)
def test_a_student_is_kept(text):
    grades = read(text, pass_mark=10)
    assert len(grades.y) == 5 and not grades.left_out


def test_a_result_makes_a_student_of_a_partial_identity():
    assert len(read(with_column(CLEAN, *NUMBERS) + ";Élève F;12;9;ADM").y) == 5


@pytest.mark.parametrize(
    "odd", ["0BVF2A0000X", "0dghjk00ab3", "1234567890 K", 22000104]
)
def test_codes_may_come_in_several_formats(odd):
    codes = ["INE", "830354086AB", "830354087CD", "830354088EF", odd]
    assert_clean(read(with_column(FINALS, *codes), pass_mark=10))
    assert_clean(read(with_column(NAMELESS, *codes), pass_mark=10))
    resit = with_column(FINALS, *codes) + f"{odd};Autre graphie;11;12;11"
    with pytest.raises(ValueError, match="lignes 5 et 6 : la même identité"):
        read(resit, pass_mark=10)


def test_a_student_with_no_grade_is_left_out_whatever_the_result():
    text = CLEAN.replace("\n", ";\n").replace("Élève B", "Ff;;;Césure;Erasmus\nÉlève B")
    assert_clean(read(text), left_out=[3])


def test_any_space_gives_a_name_the_same_form():
    text = with_column(NAMELESS, "Nom", "Élève 1", "Élève\u00a02", "Élève 3", "Élève 4")
    assert_clean(read(text, pass_mark=10))


def test_remarks_are_not_titles():
    remarks = ["Avis", "Moyenne", "Moyenne insuffisante", "Bien", "À revoir"]
    lines = map(";".join, zip(FINALS.splitlines(), remarks))
    assert_clean(read("\n".join(lines), pass_mark=10))


@pytest.mark.parametrize(
    "text",
    [
        FINALS + "ELEVE B;11;12;11",
        FINALS + "Élève B;11;;11",
        FINALS + "Élève B (rattrapage);11;12;11",
        FINALS + "Élève B rattrapage;11;12;11",
        FINALS + "Élève B [bis];11;12;11",
        FINALS + "Élève B - juin;11;12;11",
        FINALS + "Élève B*;11;12;11",
        FINALS.replace("Élève B", "Élève B (janvier)") + "Élève B;11;12;11",
        FINALS.replace("Élève B", "Bb (session 1)") + "Bb (session 2);11;12;11",
        FINALS.replace("Élève B", "Bb - Cc") + "Bb - Cc (bis);11;12;11",
        TWO_NAMES + "Bravo (rattr.);Élève B;11;12;11",
        with_column(NAMELESS, *NUMBERS) + "22000102 (bis);11;12;11",
        NUMBERED + "22000102;Autre graphie;11;12;11",
        with_column(TWO_NAMES, *NUMBERS) + ";Bravo;Élève B;11;12;11",
        with_column(FINALS, "Rang", 1, 2, 3, 4) + "5;Élève B;11;12;11",
        with_column(NAMELESS, "N°", 1, 2, 3, 4) + "2;11;12;11",
    ],
)
def test_a_resit_is_refused_with_both_lines(text):
    with pytest.raises(ValueError, match="lignes 3 et 6 : la même identité"):
        read(text, pass_mark=10)


def test_a_table_pasted_twice():
    with pytest.raises(ValueError, match="lignes 2 et 7"):
        read(CLEAN + CLEAN)


def test_a_repeater_counts_once_in_each_declared_cohort():
    text = with_column(CLEAN.replace("Élève E", "Élève B"), *YEARS)
    with pytest.raises(ValueError, match="lignes 3 et 5 .*COHORT"):
        read(text)
    assert_clean(read(text, cohort="Année"))


def test_cohorts():
    text = with_column(CLEAN, "Promo", "m1", "M1", "M2", "M2")
    assert read(text, cohort="promo").cohorts.tolist() == ["m1", "m1", "M2", "M2"]
    with pytest.raises(ValueError, match="COHORT a trop de valeurs"):
        read(text, cohort="Nom")
    with pytest.raises(ValueError, match="ligne 6, colonne « Promo » : .*manque"):
        read(text + ";Élève F;9;9;AJ", cohort="Promo")


@pytest.mark.parametrize(
    "labels", ["Nom Prénom", "Numéro Nom Groupe", "Année Courriel Nom", "Année"]
)
def test_random_tables_give_their_students_or_name_the_intruder(rng, labels):
    def word():
        return "".join(rng.choice(list("bdgkz"), 12))

    def line(cells, marks):
        return ";".join([cells.get(name, "") for name in names] + list(map(str, marks)))

    names, n = labels.split(), rng.integers(12, 200)
    marks = rng.integers(0, 80, (n, 3)) / 4
    marks[:2, 2] = 0, 19
    lines = [";".join([*names, "Analyse", "Géométrie", "Décision"])]
    for i in range(n):
        cells = {"Nom": word(), "Prénom": word(), "Courriel": word() + "@example.org"}
        cells |= {"Numéro": str(22000000 + i), "Groupe": "AB"[i % 2]}
        lines.append(line(cells | {"Année": str(2020 + 3 * i // n)}, marks[i]))
    place = rng.integers(1, n + 2)
    label = "Nom" if "Nom" in names else "Année"

    lines.insert(place, line({label: "Médiane"}, [10, 11, 12]))
    grades = read("\n".join(lines), pass_mark=10)
    assert grades.X.tolist() == marks[:, :2].tolist()
    assert grades.y.tolist() == (marks[:, 2] >= 10).tolist()
    assert grades.left_out == [(place + 1, "ligne de synthèse")]

    lines[place] = line({label: word()}, [10, 11, 12])
    with pytest.raises(ValueError, match=f"ligne {place + 1} :"):
        read("\n".join(lines), pass_mark=10)
