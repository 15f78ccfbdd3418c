"""Du notebook d'un étudiant au fichier à déposer sur Moodle."""

import tempfile
from argparse import Namespace
from itertools import count
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from hax606x.notebooks import copies, files, portable, signature
from hax606x.notebooks.console import report, say
from hax606x.notebooks.execution import Progress, Stuck, errors, run
from hax606x.notebooks.files import question_at, tags, whole
from hax606x.notebooks.portable import embed_images, local_paths, mask
from hax606x.notebooks.problems import blanks, foreign_imports, lost_figures

# Le correcteur n'a pas ces modules : les importer doit échouer ici aussi.
HIDE_PROJECT = "__import__('sys').modules.update(hax606x=None, helpers=None)"


def run_alone(notebook: NotebookNode, progress: Progress) -> list[str]:
    """Exécute dans un dossier vide. Une cellule qui bloque devient du texte brut."""
    try:
        with tempfile.TemporaryDirectory() as empty:
            run(
                notebook,
                Path(empty),
                progress,
                skip_cells_with_tag="",
                extra_arguments=[f"--IPKernelApp.exec_lines={HIDE_PROJECT}"],
            )
    except Stuck as stuck:
        problem = f"{stuck} ; elle est désactivée dans la copie"
        progress(problem)
        source = notebook.cells[stuck.index].source
        notebook.cells[stuck.index] = nbformat.v4.new_raw_cell(source)
        return [problem, *run_alone(notebook, progress)]
    return []


def prepare(notebook: NotebookNode, folder: Path, progress: Progress) -> list[str]:
    """Fait d'un notebook de `folder` la copie du correcteur, et liste ses problèmes."""
    problems = run_alone(notebook, progress)
    local = local_paths(folder)
    for index, cell in enumerate(notebook.cells):
        found = [
            *errors(cell),
            *blanks(notebook.cells, index),
            *embed_images(cell, folder),
            *foreign_imports(cell),
            *lost_figures(cell),
        ]
        if path := local.search(cell.source):
            found.append(f"le chemin {path[0]} n'existe pas chez le correcteur")
        problems += [f"{question_at(notebook, index)} : {text}" for text in found]
        mask(cell.get("outputs"), local)
    for cell in notebook.cells:
        if problems and cell.cell_type == "code":  # Run All continuera après une erreur
            cell.metadata.tags = sorted(tags(cell) | {"raises-exception"})
    notebook.metadata.handed_in = True
    return list(dict.fromkeys(problems))


def save(notebook: NotebookNode, target: Path) -> Path | None:
    """Écrit la copie, et renvoie le nom sous lequel la précédente est gardée."""
    names = (target.with_name(f"ancienne_copie_{n}.ipynb") for n in count(1))
    with whole(target) as draft:
        nbformat.write(notebook, draft)
        if target.exists():
            return target.rename(next(name for name in names if not name.exists()))
    return None


def main(args: Namespace) -> None:
    """Écrit le fichier à déposer sur Moodle, à partir de votre notebook d'examen."""
    if args.suite:
        raise ValueError('un nom de plusieurs mots va entre guillemets : "Aa" "de Bb"')
    target = args.output_dir / signature.file_name(args.prenom, args.nom)
    source = args.notebook or copies.find_exam(Path(), target)
    print(f"Fichier lu, tel qu'enregistré : {source}")
    notebook = portable.clean_copy(files.read(source))
    signature.check_file_name(source, args.prenom, args.nom)
    old_seed, seed = signature.sign(notebook, args.prenom, args.nom)
    if target.exists() and target.samefile(source):
        raise ValueError(f"le rendu remplacerait {source} : changez de --output-dir")
    if target.exists() and not args.force:
        raise ValueError(f"{target} existe : avec --force, il sera mis de côté")
    problems = prepare(notebook, source.parent, say)
    if earlier := save(notebook, target):
        print(f"La copie précédente, avec vos retouches éventuelles : {earlier}")
    if seed != old_seed:
        print(f"Votre nom change la graine, de {old_seed} à {seed} :", end=" ")
        print("relisez dans la copie les réponses qui en dépendent.")
    print(f"À déposer sur Moodle : {target}", flush=True)
    report("La copie est écrite, mais il reste à corriger :", problems)
