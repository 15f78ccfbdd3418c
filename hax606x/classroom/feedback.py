"""La page rendue à l'étudiant : ses points, puis sa copie commentée."""

from base64 import b64decode, b64encode
from contextlib import suppress
from functools import cache
from io import BytesIO
from itertools import groupby

from nbconvert import HTMLExporter
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell
from PIL import Image

from hax606x.classroom.course import Copy
from hax606x.classroom.display import HARMLESS, as_text
from hax606x.classroom.marks import Marks
from hax606x.exercises.sheet import FILE_NAME, FULL_MARK
from hax606x.notebooks.files import read, tags
from hax606x.notebooks.html import TEMPLATE
from hax606x.notebooks.portable import local_paths, mask


@cache
def exporter() -> HTMLExporter:
    """Un seul pour toute la classe : son gabarit est long à compiler."""
    return HTMLExporter(
        config=HARMLESS,
        raw_template=TEMPLATE,
        language_code="fr",
        exclude_input_prompt=True,
        exclude_output_prompt=True,
    )


def french(points: float) -> str:
    """« 12,25 »."""
    return f"{round(points, 2):g}".replace(".", ",")


def out_of(boxes: list[NotebookNode], marks: Marks) -> str:
    """Les points obtenus dans ces cases, sur leur total."""
    earned = sum(marks.points[box.id] for box in boxes)
    bonus = sum(box.metadata.hax606x.bonus for box in boxes)
    maximum = sum(box.metadata.nbgrader.points for box in boxes) - bonus
    text = f"{french(earned)} / {french(maximum)}"
    return f"{text} (+ {french(bonus)} de bonus possible)" if bonus else text


def summary(copy: Copy, boxes: list[NotebookNode], marks: Marks) -> str:
    """La note, et le tableau des points par question."""
    mark = f"{french(marks.mark)} / {FULL_MARK}"
    lines = [f"# {as_text(copy.name)} : {mark}", "", "| Question | Points |", "|:-|:-|"]
    counted = [box for box in boxes if box.id != FILE_NAME]
    for question, own in groupby(counted, lambda box: box.metadata.hax606x.question):
        lines.append(f"| {question} | {out_of(list(own), marks)} |")
    if marks.earned > FULL_MARK:
        lines.append(
            f"| Au-delà de {FULL_MARK} | −{french(marks.earned - FULL_MARK)} |"
        )
    if marks.penalty:
        lines.append(f"| Nom du fichier incorrect | −{french(marks.penalty)} |")
    return "\n".join([*lines, f"| **Note** | **{mark}** |"])


def marked(box: NotebookNode, marks: Marks) -> list[NotebookNode]:
    """Une case, avec ses points et son commentaire."""
    score = f"**{out_of([box], marks)}**"
    if box.cell_type == "code":
        box.source = box.source.partition("\n")[0]  # la suite s'adresse au correcteur
        kept, text = [box], f"Code : {score}"
    else:
        kept, text = [], box.source.replace("\n", f" : {score}\n", 1)
    if box.id in marks.comments:
        lines = as_text(marks.comments[box.id].strip()).splitlines()
        text += f"\n\n**Commentaire du correcteur**\n\n> {'<br>'.join(lines)}"
    return [*kept, new_markdown_cell(text, metadata={"tags": ["points"]})]


def lighten(cell: NotebookNode) -> None:
    """Réduit les figures à 256 couleurs, ce qui divise leur poids par trois."""
    for output in cell.get("outputs", []):
        with suppress(KeyError, OSError, ValueError):  # pas d'image, ou illisible
            picture = Image.open(BytesIO(b64decode(output["data"]["image/png"])))
            white = Image.new("RGBA", picture.size, "white")
            flat = Image.alpha_composite(white, picture.convert("RGBA")).convert("RGB")
            light, png = flat.quantize(method=Image.Quantize.MAXCOVERAGE), BytesIO()
            light.save(png, "png", optimize=True)
            output.data["image/png"] = b64encode(png.getvalue()).decode()


def page(copy: Copy, boxes: list[NotebookNode], marks: Marks) -> str:
    """La page HTML d'une copie, sans les chemins de la machine du correcteur."""
    notebook = read(copy.course.notebook("autograded", copy.id))
    local = local_paths(copy.course.root)
    cells = [new_markdown_cell(summary(copy, boxes, marks))]
    for cell in notebook.cells:
        mask(cell.get("outputs"), local)
        lighten(cell)
        if "nbgrader" in cell.metadata:
            cells += marked(cell, marks)
        elif "for-marker" not in tags(cell):  # une remarque de la version 4
            cells.append(cell)
    notebook.cells = cells
    resources = {"metadata": {"name": "Copie corrigée"}}
    return exporter().from_notebook_node(notebook, resources)[0]
