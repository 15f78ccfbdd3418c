"""L'historique que rend `read_grades` : le décrire, et s'y situer."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hax606x.grades.scales import BONUS, STATE_PASS_MARK, Scale
from hax606x.grades.settings import is_number


@dataclass
class Reading:
    """Une colonne de notes telle qu'elle a été lue, sous son nom complet."""

    name: str
    grades: np.ndarray  # NaN pour une absence
    scale: Scale

    def __str__(self) -> str:
        low, high = np.nanmin(self.grades), np.nanmax(self.grades)
        return f"« {self.name} » : de {low:g} à {high:g}, sur {self.scale.out_of:g}"

    def check_scale(self, remedy: str) -> None:
        if self.scale.is_doubtful(self.grades):
            raise ValueError(f"{self}. Est-ce bien le barème ? Pour le dire, {remedy}")


@dataclass
class Grades:
    """Un historique anonyme, avec une ligne de X par étudiant retenu."""

    X: np.ndarray  # les notes, dans l'ordre de `columns`
    y: np.ndarray  # 1 si l'étudiant a validé, 0 sinon
    cohorts: np.ndarray | None  # sa promotion, si `cohort` nomme une colonne
    left_out: list[tuple[int, str]]  # les lignes écartées : numéro et motif
    highest: np.ndarray  # pour chaque colonne de X, la plus grande note acceptée
    columns: list[str]
    readings: list[Reading]  # les colonnes de X
    outcome: Reading | str  # la note finale, ou le nom de la colonne des résultats
    pass_mark: float | None  # sur le barème de la note finale

    def summary(self) -> str:
        """Ce qui a été lu et ce qui a été écarté, sans nommer personne."""
        text = [f"{len(self.y)} étudiants, dont {self.y.sum()} ont validé."]
        text += [f"Note {reading}." for reading in self.readings]
        if isinstance(self.outcome, Reading):
            rule = f"on valide à partir de {self.pass_mark:g}"
            text.append(f"Note finale {self.outcome} ; {rule}.")
        else:
            text.append(f"Résultat « {self.outcome} » : validé ou non.")
        lines_by_reason = defaultdict(list)
        for line, reason in self.left_out:
            lines_by_reason[reason].append(str(line))
        for reason, lines in lines_by_reason.items():
            s = "s" if len(lines) > 1 else ""
            text.append(f"Ligne{s} {', '.join(lines)} écartée{s} : {reason}.")
        return "\n".join(text)

    def convert(self, grades: Sequence[float]) -> list[float]:
        """Des notes sur 20, une par colonne, mises chacune au barème de sa colonne."""
        n = len(self.columns)
        is_list = isinstance(grades, list | tuple | np.ndarray)
        if not is_list or len(grades) != n:
            example = f"comme {[12.5] * n}, avec un point et non une virgule décimale"
            raise ValueError(f"MY_GRADES : il faut une note par colonne, {example}")
        for grade in grades:
            if not (is_number(grade) and 0 <= grade <= BONUS * 20):
                remedy = "écrivez une note sur 20, sans guillemets, comme 12.5"
                raise ValueError(f"MY_GRADES contient {grade!r} : {remedy}")

        for reading in self.readings:
            reading.check_scale(
                "donnez celui de chaque colonne de COLUMNS : "
                f"MAX_GRADE = {[20] * n} si toutes sont sur 20, {[10] * n} sur 10, etc."
            )
        if isinstance(self.outcome, Reading):
            self.outcome.check_scale(STATE_PASS_MARK)
        scales = [reading.scale.out_of for reading in self.readings]
        return [round(float(g) * scale / 20, 9) for g, scale in zip(grades, scales)]
