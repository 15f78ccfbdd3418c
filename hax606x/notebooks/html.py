"""Une page HTML à lire ou à imprimer : algorithmes, figures et réponses."""

from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from nbconvert import HTMLExporter
from traitlets.config import Config

from hax606x.notebooks.console import report, say
from hax606x.notebooks.execution import errors, run
from hax606x.notebooks.files import question_at, read, whole
from hax606x.notebooks.links import embed_images, inline_attachments
from hax606x.notebooks.portable import clean_copy, local_paths, mask
from hax606x.notebooks.problems import lost_figures

HIDDEN = {
    "enabled": True,
    "remove_cell_tags": ["setup", "instructions", "check-function", "check-progress"],
    "remove_input_tags": ["plot"],
}
# Une ligne de code trop longue passe à la ligne. Sert aussi aux copies corrigées.
TEMPLATE = """{% extends "lab/index.html.j2" %}
{% block html_head_css %}{{ super() }}
<style>
.highlight pre { white-space: pre-wrap; overflow-wrap: anywhere }
@media print { .highlight pre { font-size: 8pt !important } }
.jp-RenderedMarkdown.celltag_points { background: #e8f1fa; padding: 0.7em 1em }
.jp-RenderedMarkdown table { margin-left: 0 }
</style>
{% endblock html_head_css %}"""


def write_page(source: Path, target: Path) -> list[str]:
    """Réexécute `source`, l'exporte, et liste ce qui manque à la page."""
    notebook = clean_copy(read(source))
    run(notebook, source.parent, progress=lambda _: None)
    local = local_paths(source.parent)
    problems = []
    for index, cell in enumerate(notebook.cells):
        missing = embed_images(cell, [source.parent])
        for text in [*errors(cell), *missing, *lost_figures(cell)]:
            problems.append(f"{question_at(notebook, index)} : {text}")
        inline_attachments(cell)
        mask(cell.get("outputs"), local)
    exporter = HTMLExporter(
        config=Config(TagRemovePreprocessor=HIDDEN),
        raw_template=TEMPLATE,
        exclude_input_prompt=True,
        exclude_output_prompt=True,
    )
    page, _ = exporter.from_notebook_node(notebook, {"metadata": {"name": source.stem}})
    with whole(target) as draft:
        draft.write_text(page, encoding="utf-8")
    return problems


def main(args: Namespace) -> None:
    """Écrit une page à lire ou à imprimer pour chaque notebook."""
    sources = args.notebooks or sorted(Path().glob("[!.]*.ipynb"))
    if not sources:
        raise ValueError("aucun notebook dans ce dossier")
    if len({source.stem.lower() for source in sources}) < len(sources):
        raise ValueError("deux notebooks ont le même nom : à chacun son --output-dir")

    def export(source: Path) -> list[str]:
        target = args.output_dir / f"{source.stem}.html"
        try:
            problems = write_page(source, target)
            say(f"À lire : {target}")
        except (ValueError, OSError) as error:
            problems = [f"pas de page : {error}"]
        return [f"{source}, {problem}" for problem in problems]

    print("Exécution de", ", ".join(map(str, sources)), flush=True)
    with ThreadPoolExecutor(2) as pool:
        problems = sum(pool.map(export, sources), [])
    print("Les formules s'affichent dans un navigateur relié à internet.")
    print(
        "Dans JupyterLab, cliquez sur « Trust HTML », en haut de la page.", flush=True
    )
    report("Il reste à corriger :", problems)
