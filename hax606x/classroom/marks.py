"""La note d'une copie, à partir des cases de nbgrader."""

from collections.abc import Iterable
from dataclasses import dataclass

from nbgrader.api import Grade, Gradebook

from hax606x.classroom.course import Copy
from hax606x.exercises.sheet import FILE_NAME, FULL_MARK


@dataclass
class Marks:
    """Les points et les commentaires d'une copie entièrement notée, par case."""

    points: dict[str, float]
    comments: dict[str, str]
    penalty: float

    @property
    def earned(self) -> float:
        """Les points gagnés, bonus compris."""
        return sum(self.points[name] for name in self.points.keys() - {FILE_NAME})

    @property
    def mark(self) -> float:
        """La note. La pénalité vient après le plafond, pour coûter autant à tous."""
        return max(0, min(self.earned, FULL_MARK) - self.penalty)


def send_back(grades: Iterable[Grade]) -> None:
    """Demande au correcteur de confirmer ces points, qui restent affichés."""
    for grade in grades:
        if grade.manual_score is not None:
            grade.needs_manual_grade = True


def marks_of(copy: Copy, gradebook: Gradebook) -> Marks:
    """Lève ValueError, avec la raison, si la copie n'a pas encore de note."""
    if not copy.is_run():
        raise ValueError("elle reste à exécuter : relancez « corriger »")
    submission = gradebook.find_submission_notebook(*copy.place)
    grades = {grade.name: grade for grade in submission.grades}
    if waiting := [name for name in grades if grades[name].needs_manual_grade]:
        shown = ", ".join(waiting[:5]) + ", …" * (len(waiting) > 5)
        raise ValueError(f"il reste des cases à noter ou à confirmer ({shown})")
    if above := [name for name, g in grades.items() if g.score > g.max_score + 1e-9]:
        raise ValueError(f"des cases dépassent leur maximum ({', '.join(above)})")
    box = grades.get(FILE_NAME)
    return Marks(
        points={name: grade.score for name, grade in grades.items()},
        comments={c.name: c.comment for c in submission.comments if c.comment},
        penalty=box.max_score - box.score if box else 0,
    )
