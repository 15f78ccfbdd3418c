"""Du notebook d'un étudiant au fichier à déposer sur Moodle."""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from hax606x.notebooks.copies import AS_SHIPPED, EDITED, set_aside, version
from hax606x.notebooks.execution import execute, refuse_outdated_text
from hax606x.exercises.edition import INSTRUCTIONS, blank_questions
from hax606x.notebooks.identity import file_name, sign
from hax606x.notebooks.files import fingerprint, read, write
from hax606x.notebooks.portable import local_paths, make_portable, mask

# Le correcteur n'a pas ces modules : les importer, même indirectement, doit échouer ici aussi.
HIDE_PROJECT = "__import__('sys').modules.update(hax606x=None, helpers=None)"


def check_target(source: Path, target: Path, force: bool) -> None:
    """Refuse d'écrire sur le notebook de l'étudiant, ou sans `force` sur un autre fichier."""
    if target.exists() and target.samefile(source):
        raise ValueError(f"le rendu écraserait {source} : choisissez un autre --output-dir")
    if target.exists() and not force:
        raise ValueError(f"{target} existe déjà : ajoutez --force pour le remplacer")


def hand_in(
    source: Path, first_name: str, last_name: str, output_dir: Path,
    force: bool, say: Callable[[str], None],
) -> Path:  # fmt: skip
    """Signe une copie de `source`, l'exécute dans un dossier vide, puis l'écrit d'un seul coup."""
    target, notebook = output_dir / file_name(first_name, last_name), read(source)
    check_target(source, target, force)
    notebook.cells = [cell for cell in notebook.cells if cell.source != INSTRUCTIONS]
    sign(notebook, first_name, last_name)
    folders = Path.cwd(), Path.home(), sys.prefix, sys.base_prefix, tempfile.gettempdir()
    make_portable(notebook, source.parent, local_paths(*folders))

    with tempfile.TemporaryDirectory() as empty:
        startup = [f"--IPKernelApp.exec_lines={HIDE_PROJECT}"]
        waiting = execute(
            notebook, Path(empty), say, extra_arguments=startup, skip_cells_with_tag=""
        )
        pattern = local_paths(empty, *folders)
    refuse_outdated_text(notebook)
    for cell in notebook.cells:
        cell.metadata.pop("execution", None)
        if cell.cell_type == "code":
            cell.outputs = mask(cell.outputs, pattern)
    notebook.metadata["handed_in"] = fingerprint(notebook)

    check_target(source, target, force)  # il a pu apparaître pendant l'exécution
    if target.exists() and version(target).state == EDITED:
        say(f"L'ancien rendu avait été modifié. Il est gardé sous {set_aside(target)} ;")
        say("ses modifications ne sont pas dans le nouveau.")
    write(notebook, target)
    if version(source).state == AS_SHIPPED:
        say(f"Attention : {source} est le notebook distribué, sans aucune modification.")
    for question in blank_questions(notebook):
        say(f"Reste à compléter : {question}")
    if waiting:
        numbers = " ; ".join(question.partition(".")[0] for question in waiting)
        say(f"Faute de ces fonctions, il manque des résultats : {numbers}")
    return target
