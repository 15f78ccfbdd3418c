"""Deux étapes de `nbgrader autograde`, que déclare le nbgrader_config.py du dossier."""

import re

from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_output
from nbgrader import preprocessors
from nbgrader.api import Gradebook

from hax606x.classroom.boxes import FILE_NAME
from hax606x.classroom.rebuild import as_text, defining
from hax606x.notebooks.execution import errors, join_streams, stop_on_exit
from hax606x.notebooks.files import question_at

MAX_OUTPUTS = 300  # par cellule
MAX_CHARACTERS = 10_000  # par texte affiché
SKIPPED = "CelluleSautée"
# Un refus dont la cause peut être hors de la fonction.
ELSEWHERE = re.compile("NameError|ImportError|ModuleNotFound|pas définie|elle appelle")
BLANK = "à compléter"
DOUBT = (
    "**`{}` est à noter à la main**, car son test ne permet pas de conclure : tous ses "
    "points si la copie fait ce calcul juste, sous quelque nom que ce soit, et sinon 0."
)


class Execute(preprocessors.Execute):
    """Quand une cellule tue ou bloque le noyau, reprend du début en la sautant."""

    def preprocess(self, nb: NotebookNode, resources: dict) -> tuple:
        while True:
            try:
                return super().preprocess(nb, resources)
            except (DeadKernelError, CellTimeoutError):
                cause = "elle arrête ou bloque le noyau"
                error = {"ename": SKIPPED, "evalue": cause}
                shown = [f"Cellule sautée : {cause}."]
                self.cell.outputs = [new_output("error", traceback=shown, **error)]
                self.cell.metadata.tags = [self.skip_cells_with_tag]

    def preprocess_cell(self, cell: NotebookNode, resources: dict, index: int) -> tuple:
        self.cell = cell
        return super().preprocess_cell(cell, resources, index)

    def on_cell_executed(self, **event: dict) -> None:
        stop_on_exit(**event)
        super().on_cell_executed(**event)

    def output(self, outs: list, msg: dict, *where: object) -> NotebookNode | None:
        """Borne ce qu'affiche une boucle sans fin, qui remplirait la mémoire."""
        is_text = msg["msg_type"] == "stream"
        if is_text and len(outs) > MAX_OUTPUTS:
            return None
        added = super().output(outs, msg, *where)
        if is_text and added:
            outs[-2:] = join_streams(outs[-2:])
            outs[-1].text = shortened(outs[-1].text)
        return added


def shortened(text: str) -> str:
    """Un texte trop long perd son milieu, car le résultat s'affiche à la fin."""
    if len(text) <= MAX_CHARACTERS:
        return text
    half = MAX_CHARACTERS // 2
    return f"{text[:half]}\n[… affichage abrégé …]\n{text[-half:]}"


def check_score(check: NotebookNode, copy: NotebookNode) -> float | None:
    """Les points d'un test, ou None si son échec ne prouve rien contre la fonction."""
    failures = [output for output in check.outputs if output.output_type == "error"]
    shown = "".join(o.get("text", "") + o.get("evalue", "") for o in check.outputs)
    if "✓" in shown and not failures:
        return check.metadata.nbgrader.points
    may_be_renamed = BLANK in shown and check.metadata.hax606x.has_other_function
    is_certain = (
        copy.metadata.hax606x.from_handout
        and len(defining(check.id, copy.cells)) == 1
        and check.id in shown
        and all(failure.ename == "CheckFailed" for failure in failures)
        and not ELSEWHERE.search(shown)
        and not may_be_renamed
    )
    return 0 if is_certain else None


def failing_cells(copy: NotebookNode) -> list[str]:
    """Une ligne par cellule de l'étudiant en erreur."""
    return [
        f"{question_at(copy, index)} : {error}"
        for index, cell in enumerate(copy.cells)
        if "nbgrader" not in cell.metadata
        for error in list(errors(cell))[-1:]
    ]


class Review(preprocessors.NbGraderPreprocessor):
    """Laisse au correcteur ce qui est douteux, et lui écrit ce qu'il doit savoir."""

    def preprocess(self, nb: NotebookNode, resources: dict) -> tuple:
        del nb.cells[0]  # le préambule
        checks = [c for c in nb.cells if c.metadata.get("nbgrader", {}).get("grade")]
        scores = {check.id: check_score(check, nb) for check in checks}
        for check in checks:
            check.source = f"# Test de {check.id}"

        remarks = {name: DOUBT.format(name) for name in scores if scores[name] is None}
        failures = failing_cells(nb)
        lines = [f"\n- {as_text(failure)}" for failure in failures]
        remarks["execution"] = f"**Cellules en erreur : {len(lines)}**\n" + "".join(
            lines
        )
        files = as_text(", ".join(nb.metadata.hax606x.files))
        remarks[FILE_NAME] = f"**Fichier déposé** : {files}"
        for index, cell in reversed(list(enumerate(nb.cells))):
            if cell.id in remarks:
                remark = new_markdown_cell(remarks[cell.id])
                remark.metadata.tags = ["for-marker"] if cell.id in scores else []
                nb.cells.insert(index, remark)
        nb.metadata.hax606x.failures = failures

        scores[FILE_NAME] = nb.metadata.hax606x.file_name_score
        self.save(scores, resources["nbgrader"])
        return nb, resources

    def save(self, scores: dict[str, float | None], place: dict[str, str]) -> None:
        """Remplace les points automatiques, et ne touche pas à ceux du correcteur."""
        with Gradebook(place["db_url"]) as gradebook:
            submission = gradebook.find_submission_notebook(
                place["notebook"], place["assignment"], place["student"]
            )
            for grade in submission.grades:
                grade.auto_score = scores.get(grade.name)
                if grade.manual_score is None:
                    grade.needs_manual_grade = grade.auto_score is None
            gradebook.db.commit()
