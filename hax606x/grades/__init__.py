"""Lit un historique de notes. Pour suivre les étapes, partez de `reader`."""

from hax606x.grades.history import Grades
from hax606x.grades.reader import read_grades

__all__ = ["Grades", "read_grades"]
