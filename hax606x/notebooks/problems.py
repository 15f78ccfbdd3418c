"""Ce qui manquerait au lecteur d'un notebook exécuté, cellule par cellule."""

import ast
import re
import sys
from collections.abc import Iterator

from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode

from hax606x.notebooks.files import tags

LIBRARIES = {"numpy", "scipy", "matplotlib", "pandas", "torch"}
AVAILABLE = {*LIBRARIES, "mpl_toolkits", "pylab", "IPython", *sys.stdlib_module_names}
OTHER_BACKEND = re.compile(
    r"(?m)^\s*(%matplotlib +(?!inline)\w|(matplotlib|mpl)\.use\(|plt\.switch_backend)"
)
LIVE_OUTPUTS = {"application/javascript", "application/vnd.jupyter.widget-view+json"}
TASK = "**À faire.**"


def foreign_imports(cell: NotebookNode) -> Iterator[str]:
    """Les modules que le correcteur peut ne pas avoir."""
    if cell.cell_type != "code":
        return
    try:
        tree = ast.parse(TransformerManager().transform_cell(cell.source))
    except SyntaxError:
        return  # l'exécution l'a déjà dit
    modules = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            modules.append(node.module or "")
    for module in sorted({name.partition(".")[0] for name in modules} - AVAILABLE):
        yield f"le correcteur n'a peut-être pas le module {module}"


def lost_figures(cell: NotebookNode) -> Iterator[str]:
    """Les figures qui ne sont pas des images, et ne survivent donc pas au noyau."""
    if cell.cell_type != "code":
        return
    if OTHER_BACKEND.search(cell.source):
        yield "seul « %matplotlib inline » garde les figures dans le fichier"
    for output in cell.outputs:
        kinds = output.get("data", {}).keys()
        if kinds & LIVE_OUTPUTS and "image/png" not in kinds:
            yield "un widget ou une figure interactive ne s'affichera pas"


def unread_files(cell: NotebookNode) -> Iterator[str]:
    """Explique l'échec d'une lecture qui, chez l'étudiant, réussit."""
    for output in cell.get("outputs", []):
        if output.get("ename") == "FileNotFoundError":
            yield (
                "le correcteur n'aura que le notebook, sans les fichiers voisins : "
                "mettez leur contenu dans une cellule"
            )


def is_added(cell: NotebookNode) -> bool:
    """Vrai d'une cellule de l'étudiant : ni étiquetée, ni vide, ni énoncé."""
    starts = ("#", TASK) if cell.cell_type == "markdown" else ()
    return not (tags(cell) or is_empty(cell) or cell.source.startswith(starts))


def is_empty(cell: NotebookNode) -> bool:
    """Vrai d'une invite restée telle quelle, ou de code réduit à des commentaires."""
    if cell.cell_type == "code":
        return not re.search(r"(?m)^[ \t]*[^#\s]", cell.source)
    return bool(re.fullmatch(r"\W*(Réponse\W*)?(À compléter\W*)?", cell.source))


def blanks(cells: list[NotebookNode], index: int) -> Iterator[str]:
    """Une réponse ou un tracé laissés en blanc. Une fonction, son test la juge."""
    cell = cells[index]
    below = [c for c in cells[index + 1 : index + 2] if c.cell_type == cell.cell_type]
    if not is_empty(cell) or "bonus" in tags(cell) or any(map(is_added, below)):
        return
    # Le texte sert aussi de repère, car certains éditeurs effacent les étiquettes.
    if "answer" in tags(cell) or "*À compléter.*" in cell.source:
        yield "réponse à compléter"
    elif "plot" in tags(cell) or (
        cells[index - 1].source.startswith(TASK) and not any(map(tags, cells))
    ):
        yield "calcul ou tracé à compléter"
