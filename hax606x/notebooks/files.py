"""Les fichiers des notebooks : les lire, s'y repérer, les écrire."""

import hashlib
import json
import re
import tempfile
from pathlib import Path

import nbformat
from nbformat import NotebookNode

EXAM = "tp_final_HAX606X_Prenom_Nom.ipynb"
LAB = "tp_descente_gradient.ipynb"
# Une fonction dont le corps reste à écrire.
STUB = re.compile(r'(?:"""|:)\s+raise NotImplementedError\("(\w+) : à compléter')


def read(path: Path) -> NotebookNode:
    """Lit un notebook et le met au format 4.5, où chaque cellule a son propre identifiant."""
    if not path.is_file():
        raise ValueError(f"{path} est introuvable : est-ce le bon dossier, et le bon nom ?")
    try:
        content = json.loads(path.read_text(encoding="utf-8-sig"))
        notebook = nbformat.v4.to_notebook(content)
        seen: set[str] = set()
        for index, cell in enumerate(notebook.cells):
            if cell.get("id") in seen or not re.fullmatch(r"[\w-]{1,64}", cell.get("id", ""), re.A):
                cell.id = digest(f"{index} {cell.source}")
            seen.add(cell.id)
            if cell.cell_type != "code":  # certains éditeurs y laissent ces champs, interdits
                cell.pop("outputs", None)
                cell.pop("execution_count", None)
        notebook.nbformat_minor = max(notebook.nbformat_minor, 5)
    except (ValueError, AttributeError, TypeError):
        raise ValueError(f"{path.name} est abîmé : ce n'est plus un notebook lisible") from None
    return notebook


def write(notebook: NotebookNode, target: Path) -> None:
    """Écrit à côté puis renomme : une interruption ne laisse jamais un fichier à moitié écrit."""
    if problem := next(nbformat.validator.iter_validate(notebook), None):
        raise ValueError(
            f"ce notebook ne respecte pas le format de Jupyter : {problem.message:.200}"
        )
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        nbformat.write(notebook, Path(folder) / target.name)
        (Path(folder) / target.name).replace(target)


def digest(text: str) -> str:
    """Empreinte d'un texte : elle dira plus tard si quelqu'un l'a modifié."""
    return hashlib.sha256(text.strip().encode()).hexdigest()[:12]


def fingerprint(notebook: NotebookNode) -> str:
    """Empreinte de ce qu'un étudiant peut écrire ; relancer les cellules ne la change pas."""
    return digest(
        json.dumps([(cell.source, cell.get("attachments") or None) for cell in notebook.cells])
    )


def tags(cell: NotebookNode) -> set[str]:
    """Les étiquettes d'une cellule, qui disent son rôle."""
    return set(cell.metadata.get("tags", []))


def question_at(notebook: NotebookNode, index: int) -> str:
    """Titre de la question à laquelle appartient la cellule numéro `index`."""
    text = "\n".join(c.source for c in notebook.cells[: index + 1] if c.cell_type == "markdown")
    return ["En-tête", *re.findall(r"^#{2,3} +(.+)", text, flags=re.MULTILINE)][-1]
