"""Du notebook d'un étudiant au fichier à déposer sur Moodle."""

import sys
from argparse import Namespace
from itertools import count
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from hax606x.notebooks import copies, signature
from hax606x.notebooks.console import say
from hax606x.notebooks.execution import Progress, Stuck, errors, run
from hax606x.notebooks.files import question_at, read, scratch_folder, tags, whole
from hax606x.notebooks.links import embed_images
from hax606x.notebooks.portable import clean_copy, local_paths, mask
from hax606x.notebooks.problems import (
    blanks,
    foreign_imports,
    lost_figures,
    unread_files,
)

# Le correcteur n'a pas ces modules : les importer doit échouer ici aussi.
HIDE_PROJECT = "__import__('sys').modules.update(hax606x=None, helpers=None)"
DISABLED = "disabled"  # l'étiquette d'une cellule de code devenue texte brut


def run_alone(notebook: NotebookNode, folder: Path, progress: Progress) -> list[str]:
    """Exécute dans un dossier vide. Une cellule qui bloque devient du texte brut."""
    with scratch_folder() as empty:
        try:
            run(
                notebook,
                empty,
                progress,
                skip_cells_with_tag="",
                extra_arguments=[f"--IPKernelApp.exec_lines={HIDE_PROJECT}"],
            )
        except Stuck as stuck:
            problem = f"{stuck} ; elle est désactivée dans la copie"
            progress(problem)
            cell = notebook.cells[stuck.index]
            raw = nbformat.v4.new_raw_cell(cell.source)
            raw.metadata.tags = sorted(tags(cell) | {DISABLED})
            notebook.cells[stuck.index] = raw
            return [problem, *run_alone(notebook, folder, progress)]
        # Une image que le notebook vient d'écrire passe avant celle de `folder`.
        return review(notebook, [empty, folder])


def review(notebook: NotebookNode, folders: list[Path]) -> list[str]:
    """Détache de `folders` un notebook exécuté, et liste ses problèmes."""
    problems = []
    local = local_paths(*folders)
    for index, cell in enumerate(notebook.cells):
        found = [
            *errors(cell),
            *unread_files(cell),
            *blanks(notebook.cells, index),
            *embed_images(cell, folders),
            *foreign_imports(cell),
            *lost_figures(cell),
        ]
        if path := local.search(cell.source):
            found.append(f"le chemin {path[0]} n'existe pas chez le correcteur")
        problems += [f"{question_at(notebook, index)} : {text}" for text in found]
        mask(cell.get("outputs"), local)
    return problems


def prepare(notebook: NotebookNode, folder: Path, progress: Progress) -> list[str]:
    """Fait d'un notebook de `folder` la copie du correcteur, et liste ses problèmes."""
    for index, cell in enumerate(notebook.cells):
        if cell.cell_type == "raw" and DISABLED in tags(cell):  # un rendu retouché
            notebook.cells[index] = nbformat.v4.new_code_cell(cell.source)
            notebook.cells[index].metadata.tags = sorted(tags(cell) - {DISABLED})
    problems = run_alone(notebook, folder, progress)
    for cell in notebook.cells:
        if problems and cell.cell_type == "code":  # Run All continuera après une erreur
            cell.metadata.tags = sorted(tags(cell) | {"raises-exception"})
    return list(dict.fromkeys(problems))


def save(notebook: NotebookNode, target: Path) -> Path | None:
    """Écrit la copie en lecture seule, et dit sous quel nom reste la précédente."""
    names = (target.with_name(f"{copies.SET_ASIDE}{n}.ipynb") for n in count(1))
    with whole(target) as draft:
        nbformat.write(notebook, draft)
        draft.chmod(0o444)  # un onglet resté sur la précédente ne pourra pas l'écraser
        if target.exists():
            return target.rename(next(name for name in names if not name.exists()))
    return None


def has_changed(source: Path, original: NotebookNode) -> bool:
    """Vrai si un enregistrement, automatique ou non, a changé le texte de `source`."""
    try:
        return copies.fingerprint(read(source)) != copies.fingerprint(original)
    except ValueError:  # déplacé, ou en cours d'écriture
        return True


def main(args: Namespace) -> None:
    """Écrit le fichier à déposer sur Moodle, à partir de votre notebook d'examen."""
    names = args.noms
    if len(names) != 2:
        raise ValueError(
            'donnez le prénom, puis le nom, chacun entre guillemets : "Aa" "de Bb"'
        )
    target = args.output_dir.resolve() / signature.file_name(*names)
    if target.exists() and not args.force:
        raise ValueError(f"{target} existe : avec --force, il sera mis de côté")
    source = (args.notebook or copies.find_exam(Path.cwd(), *names)).absolute()
    original = read(source)
    saved = source.stat().st_mtime
    notebook = clean_copy(original)
    changes = signature.sign(notebook, *names)
    signature.check_file_name(source, *names)

    in_place = target.exists() and target.samefile(source)
    is_copy = "handed_in" in original.metadata or target.parent.name == "rendu"
    if in_place and not is_copy:
        raise ValueError(f"le rendu remplacerait {source} : changez de --output-dir")

    print(f"Exécution de {source}", flush=True)
    problems = prepare(notebook, source.parent, say)
    if has_changed(source, original):
        late = "le notebook a été modifié depuis sa lecture : relancez avec --force"
        if in_place:  # la copie prendrait la place d'un travail plus récent
            raise ValueError(late)
        problems.append(late)
    # Un rendu qui remplace sa source reste un examen : ce travail n'est pas ailleurs.
    notebook.metadata.handed_in = "" if in_place else copies.fingerprint(notebook)
    if earlier := save(notebook, target):
        changes.append(f"La copie précédente, retouchée ou non, est gardée : {earlier}")

    for change in changes:
        print(change, flush=True)
    if problems:
        title = "La copie est écrite, mais il reste à corriger, dans votre notebook :"
        print(title, *problems, sep="\n  ", file=sys.stderr, flush=True)
    print(f"Notebook lu : {source}")
    print(f"Enregistré {copies.age(saved)} : rien de plus récent n'est dans la copie.")
    print(f"À déposer sur Moodle : {target}")
    if problems:
        sys.exit(1)
