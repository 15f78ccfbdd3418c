"""Exécute un notebook dans un noyau neuf, sans les réglages personnels d'IPython."""

import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from hax606x.claims import OUTDATED
from hax606x.notebooks.files import STUB, question_at, tags

CELL_TIMEOUT = 60  # secondes


def execute(
    notebook: NotebookNode, folder: Path, progress: Callable[[str], None], **options: object
) -> list[str]:
    """Exécute `notebook` dans `folder`, en annonçant chaque question ; ValueError s'il échoue.

    Une cellule qui attend une fonction à compléter reçoit l'étiquette qui dit à Jupyter de
    continuer après elle. Renvoie les questions où c'est arrivé.
    """
    # Sans dossier de noyaux, « python3 » désigne toujours l'interpréteur en cours.
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(
        notebook, km=manager, timeout=CELL_TIMEOUT, force_raise_errors=True, record_timing=False,
        coalesce_streams=True, shutdown_kernel="immediate", **options,
    )  # fmt: skip
    question, waiting = "", []
    unfinished = any(STUB.search(cell.source) for cell in notebook.cells)
    with tempfile.TemporaryDirectory() as profile:
        env = os.environ | {"IPYTHONDIR": profile, "PYTHONSTARTUP": ""}
        kernel = {"cwd": str(folder), "env": env, "stderr": subprocess.DEVNULL}
        with client.setup_kernel(cleanup_kc=True, **kernel):
            for index, cell in enumerate(notebook.cells):
                if cell.cell_type != "code":
                    continue
                previous, question = question, question_at(notebook, index)
                if question != previous:
                    progress(question)
                cell.update(outputs=[], execution_count=None)
                try:
                    client.execute_cell(cell, index, execution_count=client.code_cells_executed + 1)
                except CellExecutionError as error:
                    if not (unfinished and "à compléter" in error.evalue):
                        cause = f"{error.ename}: {error.evalue[:300]}"
                        if "check-function" in tags(cell):
                            cause += "\nCorrigez la fonction, ou supprimez sa cellule de test."
                        raise ValueError(f"{question} : {cause}") from None
                    waiting.append(question)
                    cell.metadata["tags"] = sorted(tags(cell) | {"raises-exception"})
                except CellTimeoutError:
                    cause = f"une cellule tourne depuis {CELL_TIMEOUT} s"
                    raise ValueError(f"{question} : {cause}") from None
                except DeadKernelError:
                    raise ValueError(f"{question} : le noyau s'est arrêté") from None
    notebook.metadata.pop("widgets", None)
    notebook.metadata.kernelspec = NotebookNode(
        name="python3", display_name="Python 3 (ipykernel)", language="python"
    )
    return list(dict.fromkeys(waiting))


def refuse_outdated_text(notebook: NotebookNode) -> None:
    """Refuse un notebook exécuté dont une vérification du texte a échoué."""
    outdated = [
        f"{question_at(notebook, index)} : {line}"
        for index, cell in enumerate(notebook.cells)
        for output in cell.get("outputs", [])
        for line in output.get("text", "").splitlines()
        if line.startswith(OUTDATED)
    ]
    if outdated:
        remedy = "Remettez les valeurs du sujet, ou corrigez la phrase et sa ligne claim(...)."
        raise ValueError("\n".join([*outdated, remedy]))
