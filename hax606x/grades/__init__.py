"""Lit un historique de notes : un fichier, son tableau, ses étudiants."""

from hax606x.grades.reader import Grades, read_grades

__all__ = ["Grades", "read_grades"]
