"""Deux étapes de `nbgrader autograde`, que déclare le nbgrader_config.py du dossier."""

from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_output
from nbgrader import preprocessors
from nbgrader.api import Gradebook

from hax606x.classroom.display import as_text
from hax606x.classroom.marks import send_back
from hax606x.classroom.outputs import CUT, complete, failure, n_pictures, shortened
from hax606x.exercises.sheet import FILE_NAME, named
from hax606x.notebooks.execution import join_streams, stop_on_exit
from hax606x.notebooks.files import digest, question_at

FIRST_OUTPUTS, LAST_OUTPUTS = 250, 50  # ce que l'on garde d'une cellule
FEWER_COLLECTIONS = "__import__('gc').set_threshold(100_000)"
BY_HAND = """
# À noter à la main : tous les points si la copie fait ce calcul juste, sous quelque nom
# ou forme que ce soit ; une partie s'il l'est en partie."""


class Execute(preprocessors.Execute):
    """Quand une cellule tue, bloque ou sature le noyau, reprend du début sans elle."""

    def preprocess(self, nb: NotebookNode, resources: dict) -> tuple:
        # Ranger la mémoire, pendant les imports puis à l'arrêt, ralentit tout.
        self.extra_arguments = [f"--IPKernelApp.exec_lines={FEWER_COLLECTIONS}"]
        self.shutdown_kernel = "immediate"
        while True:
            try:
                return super().preprocess(nb, resources)
            except (DeadKernelError, CellTimeoutError):
                cause = "elle arrête ou bloque le noyau, ou remplit sa mémoire"
                error = {"ename": "CelluleSautée", "evalue": cause}
                shown = [f"Cellule sautée : {cause}."]
                self.cell.outputs = [new_output("error", traceback=shown, **error)]
                self.cell.metadata.tags = [self.skip_cells_with_tag]

    def preprocess_cell(self, cell: NotebookNode, resources: dict, index: int) -> tuple:
        self.cell = cell
        return super().preprocess_cell(cell, resources, index)

    def handle_comm_msg(self, *_: object, **__: object) -> None:
        """Ignore les widgets : ce que dessine `interact` reste dans la cellule."""

    def on_cell_executed(self, **event: dict) -> None:
        stop_on_exit(**event)
        if event["execute_reply"]["content"].get("ename") == "MemoryError":
            raise DeadKernelError
        super().on_cell_executed(**event)

    def output(
        self, outs: list, msg: dict, display_id: str | None, index: int
    ) -> NotebookNode | None:
        """Borne ce qu'affiche une boucle sans fin, en gardant le début et la fin."""
        if len(outs) > FIRST_OUTPUTS + LAST_OUTPUTS:
            cut = new_output("stream", name="stdout", text=CUT)
            outs[FIRST_OUTPUTS : FIRST_OUTPUTS + 2] = [cut]
        keeps_its_place = len(outs) < FIRST_OUTPUTS
        added = super().output(
            outs, msg, display_id if keeps_its_place else None, index
        )
        if added and "text" in added:
            outs[-2:] = join_streams(outs[-2:])
            outs[-1].text = shortened(outs[-1].text)
        return added


def review_check(check: NotebookNode, is_given: bool) -> float | None:
    """Les points d'un test réussi. Tout autre est laissé au correcteur."""
    passed = any(output.get("metadata", {}).get("passed") for output in check.outputs)
    check.source = f"# {check.id} : {check.metadata.hax606x.purpose}"
    if passed:
        return check.metadata.nbgrader.points
    check.source += BY_HAND
    if is_given:
        complete(check, has_failed=True)
    else:  # l'étudiant n'a jamais vu ce nom, ni ces paramètres
        check.outputs = []
    return None


def review_cells(nb: NotebookNode) -> str:
    """Complète les cellules de l'étudiant, et liste celles qui sont en erreur."""
    lines = []
    facts = nb.metadata.hax606x
    facts.new_failures = {}  # de chaque sorte, la première que l'étudiant n'a pas vue
    for index, cell in enumerate(nb.cells):
        if cell.cell_type == "code" and "nbgrader" not in cell.metadata:
            if error := failure(cell):
                place = question_at(nb, index) if facts.from_handout else named(cell)
                line = f"{place} : {error}"
                lines.append(f"\n- {as_text(line)}")
                if not any("ename" in output for output in cell.metadata.saved):
                    facts.new_failures.setdefault(error.partition(":")[0], line)
            complete(cell, has_failed=bool(error))
    return f"**Cellules en erreur : {len(lines)}**\n" + "".join(lines)


def work_digests(nb: NotebookNode, scores: dict) -> dict[str, str]:
    """Pour chaque case, une empreinte de ce que l'on y juge, aux chiffres près."""
    seen = {
        cell.id: (cell.source, bool(failure(cell)), n_pictures(cell.get("outputs", [])))
        for cell in nb.cells
    }
    boxes = [cell for cell in nb.cells if "nbgrader" in cell.metadata]
    work = {box.id: [seen[name] for name in box.metadata.hax606x.work] for box in boxes}
    work[FILE_NAME] = nb.metadata.hax606x.files
    return {
        name: digest(repr((cells, bool(scores.get(name)))))
        for name, cells in work.items()
    }


class Review(preprocessors.NbGraderPreprocessor):
    """Donne les points sûrs, et écrit au correcteur ce qu'il doit savoir."""

    def preprocess(self, nb: NotebookNode, resources: dict) -> tuple:
        del nb.cells[0]  # le préambule
        facts = nb.metadata.hax606x
        checks = [c for c in nb.cells if c.metadata.get("nbgrader", {}).get("grade")]
        scores = {check.id: review_check(check, facts.from_handout) for check in checks}
        remarks = {
            "execution": review_cells(nb),
            FILE_NAME: f"**Fichier déposé** : {as_text(', '.join(facts.files))}",
        }
        facts.work = work_digests(nb, scores)
        for index, cell in reversed(list(enumerate(nb.cells))):
            if cell.id in remarks:
                nb.cells.insert(index, new_markdown_cell(remarks[cell.id]))
            if cell.id == FILE_NAME and facts.is_well_named:
                scores[FILE_NAME] = cell.metadata.nbgrader.points
        self.save(scores, resources["nbgrader"])
        return nb, resources

    def save(self, scores: dict[str, float | None], place: dict[str, str]) -> None:
        """Remplace les points automatiques, et ne touche pas à ceux du correcteur."""
        with Gradebook(place["db_url"]) as gradebook:
            submission = gradebook.find_submission_notebook(
                place["notebook"], place["assignment"], place["student"]
            )
            for grade in submission.grades:
                if bool(grade.auto_score) != bool(scores.get(grade.name)):
                    send_back([grade])
                grade.auto_score = scores.get(grade.name)
                if grade.manual_score is None:
                    grade.needs_manual_grade = grade.auto_score is None
            gradebook.db.commit()
