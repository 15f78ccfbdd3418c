"""Du nom d'un étudiant au fichier à déposer sur Moodle."""

import re
import sys
import tempfile
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Any

from anyascii import anyascii
from nbformat import NotebookNode

from hax606x.notebooks import EXAM, execute, question_at, write

# Le correcteur n'a pas ces modules : les importer doit échouer ici comme chez lui.
HIDE_PROJECT = "__import__('sys').modules.update(hax606x=None, helpers=None)"


def file_name(first_name: str, last_name: str) -> str:
    """Nom de fichier demandé par le sujet, réduit à des lettres ASCII, chiffres et tirets."""
    parts = []
    for name in (first_name, last_name):
        parts.append(re.sub("[^A-Za-z0-9]+", "-", anyascii(name)).strip("-"))
        if "/" in name or "\\" in name:
            raise ValueError(f"un nom ne peut contenir ni / ni \\ : {name!r}")
        if not 1 <= len(parts[-1]) <= 100:
            raise ValueError(f"le prénom et le nom doivent avoir de 1 à 100 lettres : {name!r}")
    return EXAM.replace("Prenom_Nom", "_".join(parts))


def set_name(notebook: NotebookNode, variable: str, name: str) -> None:
    """Remplace la ligne `variable = ...` du notebook ; `repr` garde le nom à l'état de texte."""
    line, count = f"{variable} = {unicodedata.normalize('NFC', name.strip())!r}", 0
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.source, n = re.subn(rf"(?m)^{variable} *=(?!=).*", lambda _: line, cell.source)
            count += n
    if count != 1:
        raise ValueError(
            f"le notebook doit avoir une ligne « {variable} = ... » et il en a {count}"
        )


def local_paths(*folders: Path | str) -> re.Pattern[str]:
    """Motif des chemins absolus qui commencent par l'un de ces dossiers."""
    paths = {path for folder in folders for path in (Path(folder), Path(folder).resolve())}
    roots = {form for path in paths if path.name for form in (str(path), path.as_posix())}
    roots |= {root.replace("\\", "\\\\") for root in roots}
    longest_first = sorted(roots, key=len, reverse=True)
    return re.compile(rf"(?<![\w.])({'|'.join(map(re.escape, longest_first))})(?![\w-])")


def mask(value: Any, pattern: re.Pattern[str]) -> Any:
    """Remplace `pattern` par « … » dans tous les textes d'une sortie, images exceptées."""
    if isinstance(value, dict):
        masked = {k: v if k.startswith("image/") else mask(v, pattern) for k, v in value.items()}
        return NotebookNode(masked)
    if isinstance(value, list):
        return [mask(item, pattern) for item in value]
    return pattern.sub("…", value) if isinstance(value, str) else value


def hand_in(
    notebook: NotebookNode, first_name: str, last_name: str, output_dir: Path,
    force: bool, progress: Callable[[str], None],
) -> Path:  # fmt: skip
    """Nomme le notebook, l'exécute dans un dossier vide, puis l'écrit d'un seul coup."""
    target = output_dir / file_name(first_name, last_name)

    def refuse_to_overwrite() -> None:
        if target.exists() and not force:
            raise ValueError(f"{target} existe déjà : ajoutez --force pour le remplacer")

    refuse_to_overwrite()
    set_name(notebook, "PRENOM", first_name)
    set_name(notebook, "NOM", last_name)
    folders = Path.cwd(), Path.home(), sys.prefix, sys.base_prefix, tempfile.gettempdir()
    local = local_paths(*folders)
    for index, cell in enumerate(notebook.cells):
        if found := local.search(cell.source):
            question = question_at(notebook, index)
            raise ValueError(f"{question} : le chemin {found[0]} n'existe pas chez le correcteur")

    with tempfile.TemporaryDirectory() as empty:
        startup = [f"--IPKernelApp.exec_lines={HIDE_PROJECT}"]
        execute(notebook, Path(empty), progress, extra_arguments=startup, skip_cells_with_tag="")
        pattern = local_paths(empty, *folders)
    for cell in notebook.cells:
        cell.metadata.pop("execution", None)
        if cell.cell_type == "code":
            cell.outputs = mask(cell.outputs, pattern)

    refuse_to_overwrite()  # il a pu apparaître pendant l'exécution
    write(notebook, target)
    return target
