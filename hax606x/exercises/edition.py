"""Tire d'un notebook corrigé son édition à compléter.

`exam.toml` et `lab.toml` déclarent, par identifiant, chaque cellule à reprendre : sa
consigne et ses points. Aucune autre cellule de code ne passe dans l'édition.
"""

import tomllib
from copy import deepcopy

from nbformat import NotebookNode
from nbformat.v4 import new_notebook

from hax606x.exercises import cells
from hax606x.notebooks.files import tags

LEFT_OUT = {"solution", "extra"}
ROLES = {"name", "setup", "to-write", "plot", "answer"}
KERNEL = ["kernelspec", "language_info"]

INSTRUCTIONS = """\
**Mode d'emploi.** Gardez le sujet sous les yeux, et exécutez les cellules dans \
l'ordre, avec Maj+Entrée.

- **Une fonction** : écrivez son corps à la place de la ligne `raise`, sans changer \
la ligne `def`. Exécutez-la, puis exécutez la cellule repliée qui la suit : ce test \
répond ✓, ou ✗ avec la raison. À l'appel, les paramètres placés après `*` se \
donnent par leur nom : `eps=0.01`.
- **Une cellule vide** : écrivez-y ce que demande la ligne « À faire » qui la précède. \
Les outils de tracé fournis sont facultatifs.
- **Une réponse** : double-cliquez sur « Réponse », et rédigez dans cette cellule-là.

Vous pouvez ajouter des cellules, mais n'en supprimez pas. En rouvrant le notebook, \
ou après un redémarrage du noyau, commencez par *Run ▸ Run All Cells*. Si une \
erreur survit à sa correction, faites *Kernel ▸ Restart Kernel and Run All Cells*."""


def role(cell: NotebookNode) -> str:
    """Ce qu'est une cellule du corrigé, d'après ses étiquettes."""
    if tags(cell) & LEFT_OUT or not cell.source.strip():
        return "left-out"
    if found := tags(cell) & ROLES:
        return " et ".join(sorted(found))
    return "question" if cell.cell_type == "markdown" else "unknown"


def read_sheet(worked: NotebookNode) -> dict:
    """Les déclarations du contrôle ou du TP, si `worked` leur correspond en tout."""
    is_exam = any("name" in tags(cell) for cell in worked.cells)
    path = cells.HERE / ("exam.toml" if is_exam else "lab.toml")
    sheet = tomllib.loads(path.read_text(encoding="utf-8"))
    roles = {cell.get("id"): role(cell) for cell in worked.cells}
    for cell_id, entry in sheet["cells"].items():
        if roles.get(cell_id) != entry["role"]:
            raise ValueError(
                "ce notebook n'est pas un corrigé de cette version, et on ne peut pas "
                f"en tirer d'exercices : il n'a pas de cellule « {cell_id} » "
                f"étiquetée « {entry['role']} »"
            )
    for number, cell in enumerate(worked.cells, start=1):
        is_prose = cell.cell_type == "markdown" and role(cell) in ("question", "setup")
        is_declared = cell.get("id") in sheet["cells"]
        if not (is_prose or is_declared or role(cell) == "left-out"):
            raise ValueError(
                f"la cellule n° {number} (« {cell.get('id')} ») pourrait donner une "
                f"réponse : étiquetez-la « solution », ou déclarez-la dans {path.name}"
            )
    return sheet


def to_write(cell: NotebookNode, entry: dict, bonus: list[str]) -> list[NotebookNode]:
    """Chaque fonction déclarée, dans sa propre cellule, suivie de son test."""
    definitions = cells.functions(cell.source)
    if list(definitions) != list(entry["points"]):
        wanted = ", ".join(entry["points"])
        raise ValueError(f"la cellule « {cell.id} » doit définir {wanted}, sans plus")
    made = []
    for name, points in entry["points"].items():
        cell_id = f"{cell.id}-{name}" if len(definitions) > 1 else cell.id
        check = entry.get("check", f"check_{name}")
        made.append(cells.stub(cell_id, definitions[name], ["to-write", *bonus]))
        made.append(cells.check(name, check, points, ["check-function", *bonus]))
    return made


def convert(cell: NotebookNode, entry: dict) -> list[NotebookNode]:
    """Ce que devient une cellule du corrigé. Seuls passent son texte et son rôle."""
    kind = role(cell)
    bonus = sorted(tags(cell) & {"bonus"})
    if kind == "left-out":
        return []
    if kind == "to-write":
        return to_write(cell, entry, bonus)
    if kind == "name":
        return [cells.code(cell.id, cells.NAME, ["name"])]
    if kind == "plot":
        blank = cells.code(cell.id, "", ["plot", *bonus])
        return [cells.for_nbgrader(blank, by_student=True, points=entry["points"])]
    if kind == "answer":
        blank = cells.text(cell.id, cells.PROMPT, ["answer", *bonus])
        return [cells.for_nbgrader(blank, by_student=True, points=entry["points"])]
    if cell.cell_type == "markdown":
        return [cells.text(cell.id, cell.source, sorted(tags(cell)))]
    go_on = [cells.GO_ON] if entry.get("may_fail") else []
    return [cells.code(cell.id, cell.source, ["setup", *go_on])]


def as_exercises(worked: NotebookNode) -> NotebookNode:
    """Les questions de `worked`, sans ses réponses ni ses sorties, avec des tests."""
    sheet = read_sheet(worked)
    made = []
    for cell in worked.cells:
        entry = sheet["cells"].get(cell.get("id"), {})
        if "task" in entry:
            task = f"**À faire.** {entry['task']}"
            made.append(cells.text(f"{cell.id}-task", task, []))
        made += convert(cell, entry)

    instructions = f"{sheet['foreword']}\n\n{INSTRUCTIONS}"
    made.insert(1, cells.text("instructions", instructions, ["instructions"]))
    entries = sheet["cells"].values()
    asked = [name for e in entries if e["role"] == "to-write" for name in e["points"]]
    first_setup = next(i for i, cell in enumerate(made) if "setup" in tags(cell))
    made.insert(first_setup, cells.toolkit(asked))
    metadata = {key: worked.metadata[key] for key in KERNEL if key in worked.metadata}
    return new_notebook(cells=made, metadata=deepcopy(metadata))
