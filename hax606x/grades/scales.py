"""Les barèmes : ce qu'en disent MAX_GRADE et PASS_MARK, et quand en douter."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from hax606x.grades.cells import number
from hax606x.grades.settings import is_number

BONUS = 1.2  # 24/20 passe, mais pas 125 tapé pour 12,5
STATE_PASS_MARK = (
    'écrivez entre guillemets le seuil et son barème, comme PASS_MARK = "50/100" '
    'ou "10/20"'
)


@dataclass
class Scale:
    """Le barème d'une colonne."""

    out_of: float
    highest: float  # la plus grande note acceptée
    is_own: bool = False  # déclaré pour cette colonne, et non pour tout le fichier

    @classmethod
    def own(cls, out_of: float) -> "Scale":
        return cls(out_of, BONUS * out_of, is_own=True)

    def is_doubtful(self, grades: np.ndarray) -> bool:
        """Vrai si ces notes tiendraient dans un barème bien plus petit, ou sur 20."""
        smaller = max(self.out_of / 2, 20) if self.out_of > 20 else self.out_of / 2
        return not self.is_own and bool(np.nanquantile(grades, 0.9) <= smaller)


def is_positive(value: Any) -> bool:
    return is_number(value) and 0 < value < math.inf


def common_scale(max_grade: Any) -> Scale:
    """Le barème des colonnes qui n'ont pas le leur."""
    if is_positive(max_grade):
        return Scale(max_grade, highest=max_grade)
    return Scale(20, highest=BONUS * 20)


def column_scales(max_grade: Any, n_columns: int) -> list[Scale]:
    """Le barème de chaque colonne de notes."""
    if max_grade is None or is_positive(max_grade):
        return [common_scale(max_grade)] * n_columns
    is_list = isinstance(max_grade, list | tuple) and len(max_grade) == n_columns
    if is_list and all(map(is_positive, max_grade)):
        return [Scale.own(out_of) for out_of in max_grade]
    raise ValueError(
        f"MAX_GRADE = {max_grade!r} : écrivez None, un nombre positif sans guillemets, "
        f"ou un nombre par colonne de COLUMNS, comme {[20] * n_columns}"
    )


def final_scale(pass_mark: Any, max_grade: Any) -> tuple[float, Scale]:
    """Le seuil de validation, et le barème de la note finale."""
    if is_positive(pass_mark):
        return pass_mark, common_scale(max_grade)
    mark, _, out_of = str(pass_mark).replace(" ", "").partition("/")
    if 0 < number(mark) <= number(out_of):
        return number(mark), Scale.own(number(out_of))
    plain = "un nombre sans guillemets ni virgule décimale, comme 9.5"
    remedy = f"écrivez None ou {plain}, ou bien {STATE_PASS_MARK}"
    raise ValueError(f"PASS_MARK = {pass_mark!r} : {remedy}")


def threshold(mark: float, stated: Scale, found: Scale, grades: np.ndarray) -> float:
    """Le seuil sur le barème `found`. Un nombre seul doit y être vraisemblable."""
    if stated.is_own:
        return round(mark * found.out_of / stated.out_of, 9)
    is_out_of_20 = abs(mark - 10) < abs(mark - found.out_of / 2)
    is_quotient = mark < 1 and np.any(grades > 2)  # 10/20 tapé sans guillemets
    if is_out_of_20 or is_quotient:
        problem = f"PASS_MARK = {mark:g} serait un seuil sur {found.out_of:g}"
        raise ValueError(f"{problem} ; {STATE_PASS_MARK}")
    return mark
