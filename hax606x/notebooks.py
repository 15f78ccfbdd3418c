"""Les deux notebooks : les lire, les exécuter dans un noyau neuf, les écrire."""

import re
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

EXAM = "tp_final_HAX606X_Prenom_Nom.ipynb"
LAB = "tp_descente_gradient.ipynb"
CELL_TIMEOUT = 60  # secondes


def read(path: Path) -> NotebookNode:
    """Lit un notebook, ou dit ce qui l'en empêche."""
    if not path.is_file():
        raise ValueError(
            f"{path.name} n'est pas dans ce dossier : placez-vous dans celui des notebooks, "
            "ou créez-le avec « hax606x init DOSSIER »"
        )
    try:
        return nbformat.read(path, as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError):
        raise ValueError(f"{path.name} est abîmé : ce n'est plus un notebook lisible") from None


def write(notebook: NotebookNode, target: Path) -> None:
    """Écrit à côté puis renomme : une interruption ne laisse jamais un fichier à moitié écrit."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        nbformat.write(notebook, Path(folder) / target.name)
        (Path(folder) / target.name).replace(target)


def question_at(notebook: NotebookNode, index: int) -> str:
    """Titre de la question à laquelle appartient la cellule numéro `index`."""
    text = "\n".join(c.source for c in notebook.cells[:index] if c.cell_type == "markdown")
    return ["En-tête", *re.findall(r"^#{2,3} +(.+)", text, flags=re.MULTILINE)][-1]


def execute(
    notebook: NotebookNode, folder: Path, progress: Callable[[str], None], **options: object
) -> None:
    """Exécute `notebook` dans `folder`, en annonçant chaque question ; ValueError s'il échoue."""
    # Sans dossier de noyaux, « python3 » désigne toujours l'interpréteur en cours.
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(
        notebook, km=manager, timeout=CELL_TIMEOUT, force_raise_errors=True, record_timing=False,
        coalesce_streams=True, shutdown_kernel="immediate", **options,
    )  # fmt: skip
    question = ""
    try:
        with client.setup_kernel(cwd=str(folder), cleanup_kc=True, stderr=subprocess.DEVNULL):
            for index, cell in enumerate(notebook.cells):
                if cell.cell_type != "code":
                    continue
                previous, question = question, question_at(notebook, index)
                if question != previous:
                    progress(question)
                cell.update(outputs=[], execution_count=None)
                client.execute_cell(cell, index, execution_count=client.code_cells_executed + 1)
    except CellExecutionError as error:
        raise ValueError(f"{question} : {error.ename}: {error.evalue[:300]}") from None
    except CellTimeoutError:
        raise ValueError(f"{question} : une cellule tourne depuis {CELL_TIMEOUT} s") from None
    except DeadKernelError:
        raise ValueError(f"{question} : le noyau s'est arrêté") from None
    notebook.metadata.pop("widgets", None)
    notebook.metadata.kernelspec = NotebookNode(
        name="python3", display_name="Python 3 (ipykernel)", language="python"
    )
