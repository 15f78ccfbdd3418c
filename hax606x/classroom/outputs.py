"""Les sorties d'une cellule : celles de notre exécution, et celles de l'étudiant."""

from nbformat import NotebookNode
from nbformat.v4 import new_output

from hax606x.classroom.display import PICTURES, SHOWN
from hax606x.notebooks.execution import errors, join_streams
from hax606x.notebooks.problems import is_live

MAX_CHARACTERS = 10_000  # par texte affiché
CUT = "\n[… affichage abrégé …]\n"
SAVED = "**Sortie enregistrée dans le fichier déposé**, à noter comme la nôtre :"
LIVE = (
    "**Un widget ou une figure interactive ne peut pas s'afficher ici.** Pour en "
    "juger, ouvrez le fichier déposé."
)


def note(text: str) -> NotebookNode:
    """Une remarque parmi les sorties."""
    return new_output("display_data", {"text/markdown": text})


def shortened(text: str) -> str:
    """Un texte trop long perd son milieu, car le résultat s'affiche à la fin."""
    half = MAX_CHARACTERS // 2
    return text if len(text) <= MAX_CHARACTERS else text[:half] + CUT + text[-half:]


def failure(cell: NotebookNode) -> str:
    """La dernière erreur d'une cellule. Sortir par exit() n'en est pas une."""
    error = ["", *errors(cell)][-1].rstrip(": ")
    return "" if error in ("SystemExit", "SystemExit: 0") else error


def n_pictures(outputs: list[NotebookNode]) -> int:
    """Le nombre d'images."""
    return sum(any(kind in o.get("data", {}) for kind in PICTURES) for o in outputs)


def texts_and_pictures(saved: list[NotebookNode]) -> list[NotebookNode]:
    """Ce qu'une page peut montrer de sorties enregistrées, erreurs mises à part."""
    kept = []
    for output in saved:
        data = {k: v for k, v in output.get("data", {}).items() if k in SHOWN}
        if "text" in output:
            kept.append(new_output("stream", name="stdout", text=output.text))
        elif data and not is_live(output):
            kept.append(new_output("display_data", data))
    kept = join_streams(kept)
    for output in kept:
        if "text" in output:
            output.text = shortened(output.text)
    return kept


def complete(cell: NotebookNode, has_failed: bool) -> None:
    """Ajoute ce qu'a vu l'étudiant, là où notre exécution en montre moins."""
    saved = cell.metadata.pop("saved", [])
    lacks_a_figure = n_pictures(saved) > n_pictures(cell.outputs)
    has_live = any(map(is_live, saved + cell.outputs))
    if (has_failed or lacks_a_figure) and (shown := texts_and_pictures(saved)):
        cell.outputs += [note(SAVED), *shown]
    if has_live:
        cell.outputs.append(note(LIVE))
