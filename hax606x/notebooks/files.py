"""Les fichiers des notebooks : les lire, s'y repérer, les écrire."""

import hashlib
import json
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import nbformat
from nbformat import NotebookNode

EXAM = "tp_final_HAX606X_Prenom_Nom.ipynb"
LAB = "tp_descente_gradient.ipynb"
TASK = "**À faire.**"  # ce qui ouvre une consigne, dans l'édition à compléter


def read(path: Path) -> NotebookNode:
    """Lit un notebook, avec ou sans BOM."""
    if not path.is_file():
        raise ValueError(f"{path} est introuvable")
    content = path.read_bytes()
    if b"\n<<<<<<< " in content:
        raise ValueError(f"{path} contient un conflit de git : voyez CHANGELOG.md")
    try:
        notebook = nbformat.v4.to_notebook(json.loads(content))
        if not all(isinstance(cell.source, str) for cell in notebook.cells):
            raise TypeError("une cellule n'a pas de texte")
    except (ValueError, AttributeError, TypeError):
        raise ValueError(f"{path} est abîmé : ce n'est plus un notebook") from None
    return notebook


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Un dossier vide. Windows peut refuser de l'effacer, si un noyau le tient."""
    folder = Path(tempfile.mkdtemp())
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def whole(target: Path) -> Iterator[Path]:
    """Donne un brouillon à écrire, qui ne devient `target` qu'une fois complet."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as folder:
            draft = Path(folder, target.name)
            yield draft
            draft.replace(target)
    except OSError as error:
        raise ValueError(f"{target} n'a pas pu être écrit : {error}") from None


def write(notebook: NotebookNode, path: Path) -> None:
    """Écrit un notebook en entier, ou pas du tout."""
    with whole(path) as draft:
        nbformat.write(notebook, draft)


def digest(text: str) -> str:
    """Empreinte d'un texte."""
    return hashlib.sha256(text.strip().encode()).hexdigest()[:12]


def tags(cell: NotebookNode) -> set[str]:
    """Les étiquettes d'une cellule, qui disent son rôle."""
    return set(cell.metadata.get("tags") or [])


def question_at(notebook: NotebookNode, index: int) -> str:
    """Titre de la question à laquelle appartient la cellule numéro `index`."""
    cells = notebook.cells[: index + 1]
    text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    return ["En-tête", *re.findall(r"(?m)^#{2,3} +(.+)", text)][-1]
