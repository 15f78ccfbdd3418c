"""Une copie HTML à lire ou à imprimer : algorithmes, figures et réponses, sans l'intendance."""

from pathlib import Path

from nbconvert import HTMLExporter
from traitlets.config import Config

from hax606x.notebooks.execution import execute
from hax606x.notebooks.identity import HOW_TO_HAND_IN
from hax606x.notebooks.files import read

HIDDEN = {
    "enabled": True,
    "remove_cell_tags": ["setup", "instructions", "check-function"],
    "remove_input_tags": ["plot", "check-text"],  # une phrase démentie reste signalée
}


def write_html(source: Path, output_dir: Path) -> Path:
    """Réexécute une copie de `source`, pour qu'aucune figure ne soit périmée, et l'exporte."""
    notebook = read(source)
    try:
        execute(notebook, source.parent, progress=lambda _: None)
    except ValueError as error:
        raise ValueError(f"{source.name}, {error}") from None
    for cell in notebook.cells:
        cell.source = HOW_TO_HAND_IN.sub("", cell.source)
    exporter = HTMLExporter(
        config=Config(TagRemovePreprocessor=HIDDEN),
        exclude_input_prompt=True,
        exclude_output_prompt=True,
        embed_images=True,
    )
    resources = {"metadata": {"name": source.stem, "path": str(source.parent)}}
    page, _ = exporter.from_notebook_node(notebook, resources)
    output_dir.mkdir(parents=True, exist_ok=True)
    target = output_dir / f"{source.stem}.html"
    target.write_text(page, encoding="utf-8")
    return target
