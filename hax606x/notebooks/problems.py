"""Ce qui manquerait au lecteur d'un notebook exécuté, cellule par cellule."""

import ast
import re
import sys
from collections.abc import Iterator

from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode

from hax606x.notebooks.files import TASK, tags

LIBRARIES = {"numpy", "scipy", "matplotlib", "pandas", "torch"}
AVAILABLE = {*LIBRARIES, "mpl_toolkits", "pylab", "IPython", *sys.stdlib_module_names}
OTHER_BACKEND = re.compile(
    r"(?m)^\s*(%matplotlib +(?!inline)\w|(matplotlib|mpl)\.use\(|plt\.switch_backend)"
)
LIVE = re.compile("javascript|widget-view|plotly|bokeh|vega")
STATEMENT = re.compile(rf"{re.escape(TASK)}|#+ Q\d")
CHECK = re.compile(r"(?m)^(check_function|check_progress|FunctionCheck)\b")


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


def is_live(output: NotebookNode) -> bool:
    """Vrai d'une sortie qui ne se voit qu'en exécutant du JavaScript."""
    data = output.get("data", {})
    html = data.get("text/html", "")
    is_drawn_by_script = "<script" in html and "<table" not in html
    has_script = is_drawn_by_script or any(map(LIVE.search, data))
    return has_script and "image/png" not in data


def lost_figures(cell: NotebookNode) -> Iterator[str]:
    """Les figures qui ne sont pas des images, et ne survivent donc pas au noyau."""
    if cell.cell_type != "code":
        return
    if OTHER_BACKEND.search(cell.source):
        yield "seul « %matplotlib inline » garde les figures dans le fichier"
    if any(map(is_live, cell.outputs)):
        yield "un widget ou une figure interactive ne s'affichera pas"


def unread_files(cell: NotebookNode) -> Iterator[str]:
    """Explique l'échec d'une lecture qui, chez l'étudiant, réussit."""
    for output in cell.get("outputs", []):
        if output.get("ename") == "FileNotFoundError":
            yield (
                "le correcteur n'aura que le notebook, sans les fichiers voisins : "
                "mettez leur contenu dans une cellule"
            )


def is_empty(cell: NotebookNode) -> bool:
    """Vrai d'une cellule vide, ou d'une invite restée telle quelle."""
    return bool(re.fullmatch(r"\W*(Réponse\W*)?(À compléter\W*)?", cell.source))


def is_added_text(cell: NotebookNode) -> bool:
    """Vrai d'un texte de l'étudiant : ni étiqueté, ni vide, ni énoncé."""
    is_ours = tags(cell) or cell.source.startswith(("#", TASK))
    return cell.cell_type == "markdown" and not (is_ours or is_empty(cell))


def task_around(cells: list[NotebookNode], index: int) -> list[NotebookNode]:
    """Les cellules entre l'énoncé qui précède celle-ci et le suivant, hors tests."""
    statements = [
        i
        for i, cell in enumerate(cells)
        if cell.cell_type == "markdown" and STATEMENT.match(cell.source)
    ]
    start = max((i for i in statements if i < index), default=0)
    stop = min((i for i in statements if i > index), default=len(cells))
    return [cell for cell in cells[start:stop] if not CHECK.search(cell.source)]


def blanks(cells: list[NotebookNode], index: int) -> Iterator[str]:
    """Une réponse en blanc, ou un calcul muet. Une fonction, son test la juge."""
    cell = cells[index]
    if "bonus" in tags(cell):
        return
    # Le texte sert aussi de repère, car certains éditeurs effacent les étiquettes.
    is_answer = "answer" in tags(cell) or "*À compléter.*" in cell.source
    is_run = "plot" in tags(cell) or (
        cell.cell_type == "code"
        and cells[index - 1].source.startswith(TASK)
        and not any(map(tags, cells))
        and not any(CHECK.search(c.source) for c in cells[index + 1 : index + 2])
    )
    if is_answer and is_empty(cell):
        if not any(map(is_added_text, cells[index + 1 : index + 2])):
            yield "réponse à compléter"
    elif is_run and not any(c.get("outputs") for c in task_around(cells, index)):
        yield "calcul ou tracé à compléter, car rien ne s'affiche"
