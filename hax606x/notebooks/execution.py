"""Exécute un notebook dans un noyau neuf, sans les réglages personnels d'IPython."""

import logging
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from hax606x.notebooks.files import question_at, scratch_folder

CELL_TIMEOUT = 120  # secondes
Progress = Callable[[str], object]


class Stuck(ValueError):
    """Une cellule après laquelle le noyau ne répond plus."""

    def __init__(self, notebook: NotebookNode, index: int, cause: str) -> None:
        super().__init__(f"{question_at(notebook, index)} : {cause}")
        self.index = index


def stop_on_exit(execute_reply: dict, **_: object) -> None:
    """Impute l'arrêt du noyau à la cellule qui appelle exit(), non à la suivante."""
    requests = execute_reply["content"].get("payload", [])
    if any(request["source"] == "ask_exit" for request in requests):
        raise DeadKernelError


@contextmanager
def kernel(
    notebook: NotebookNode, folder: Path, **options: object
) -> Iterator[NotebookClient]:
    """Démarre dans `folder` un noyau de l'interpréteur en cours."""
    this_python = KernelSpecManager(kernel_dirs=[])
    client = NotebookClient(
        notebook,
        km=AsyncKernelManager(kernel_spec_manager=this_python),
        timeout=CELL_TIMEOUT,
        allow_errors=True,
        record_timing=False,
        shutdown_kernel="immediate",
        on_cell_executed=stop_on_exit,
        log=logging.Logger("muet", logging.CRITICAL),
        **options,
    )
    with ExitStack() as stack:
        profile = stack.enter_context(scratch_folder())
        log = stack.enter_context(tempfile.TemporaryFile("w+", errors="replace"))
        neutral = {"IPYTHONDIR": str(profile), "PYTHONSTARTUP": "", "MPLBACKEND": ""}
        start = client.setup_kernel(
            cleanup_kc=True, cwd=str(folder), env=os.environ | neutral, stderr=log
        )
        try:
            stack.enter_context(start)
        except RuntimeError as error:
            log.seek(0)
            cause = log.read().strip().rpartition("\n")[2] or error
            raise ValueError(f"le noyau Python ne démarre pas : {cause}") from None
        yield client


def join_streams(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Recolle le texte imprimé. (nbclient y met un temps quadratique.)"""
    joined: list[NotebookNode] = []
    for output in outputs:
        if joined and "name" in output and output.name == joined[-1].get("name"):
            joined[-1].text += output.text
        else:
            joined.append(output)
    return joined


def run(
    notebook: NotebookNode, folder: Path, progress: Progress, **options: object
) -> None:
    """Exécute toutes les cellules, même après une erreur, qui reste dans la sortie."""
    notebook.metadata.pop("widgets", None)
    announced = ""
    with kernel(notebook, folder, **options) as client:
        for index, cell in enumerate(notebook.cells):
            if cell.cell_type != "code":
                continue
            if announced != question_at(notebook, index):
                announced = question_at(notebook, index)
                progress(announced)
            cell.update(outputs=[], execution_count=None)
            try:
                client.execute_cell(cell, index, client.code_cells_executed + 1)
            except CellTimeoutError:
                cause = f"une cellule tourne plus de {CELL_TIMEOUT} s"
                raise Stuck(notebook, index, cause) from None
            except DeadKernelError:
                raise Stuck(notebook, index, "une cellule arrête le noyau") from None
            cell.outputs = join_streams(cell.outputs)


def errors(cell: NotebookNode) -> Iterator[str]:
    """Les erreurs d'une cellule, y compris celles de l'affichage, une ligne chacune."""
    for output in cell.get("outputs", []):
        if output.output_type == "error":
            yield f"{output.ename}: {' '.join(output.evalue.split()):.300}"


def execute(notebook: NotebookNode, folder: Path, progress: Progress) -> None:
    """Comme `run`, mais lève ValueError si une cellule a échoué."""
    run(notebook, folder, progress)
    for index, cell in enumerate(notebook.cells):
        for error in errors(cell):
            raise ValueError(f"{question_at(notebook, index)} : {error}")
