"""Le texte des tests, tel qu'il figure dans une copie : l'écrire, et l'en retirer."""

import ast
import re
from pathlib import Path

from hax606x.exercises.sheet import Sheet
from hax606x.notebooks.definitions import definitions

HERE = Path(__file__).parent
FIRST_LINE = "# Le code des tests : exécutez cette cellule ; inutile de la lire."
LAST_LINE = 'check_function = _checks["check_function"]'
CAPTION = "# Un test. S'il répond NameError, lancez d'abord Run ▸ Run All Cells."
PROGRESS = "check_progress(globals())"
MODULE = """\
{first_line}
# Il a ses propres noms, si bien qu'aucune de vos variables ne peut le dérégler.
_checks = {{"__name__": "tests"}}
exec(
    r'''
{code}
''',
    _checks,
)
check_progress = _checks["check_progress"]
{last_line}"""

OURS = [
    rf"{re.escape(FIRST_LINE)}.*?{re.escape(LAST_LINE)}",
    r"check_function\(.\w+., globals\(\)\)",
    re.escape(CAPTION),
    re.escape(PROGRESS),
    # Dans l'édition de la version 3 :
    r'"""L\'outil commun aux tests\..*?^FunctionCheck\.asked = \[.*?\]',
    r"# Test de \w+ : exécutez .*?^FunctionCheck\(.\w+., globals\(\)\)\.run\(.*?\)",
]


def needed(names: list[str], known: dict[str, str]) -> set[str]:
    """`names`, et toutes les définitions de `known` dont ils se servent."""
    found = set(names)
    for name in names:
        nodes = ast.walk(ast.parse(known[name]))
        used = {node.id for node in nodes if isinstance(node, ast.Name)}
        found |= needed([*used & known.keys() - {name}], known)
    return found


def checks_by_file() -> dict[Path, dict[str, str]]:
    """Les définitions de chaque fichier de checks/."""
    paths = sorted((HERE / "checks").glob("*.py"))
    return {path: definitions(path.read_text(encoding="utf-8-sig")) for path in paths}


def checks_module(sheet: Sheet) -> str:
    """Les tests d'un sujet, en un texte qui définit `check_function`."""
    known: dict[str, str] = {}
    for path, found in checks_by_file().items():
        if taken := found.keys() & known.keys():
            raise ValueError(f"{path} redéfinit {', '.join(taken)}")
        known |= found
    functions = [function for function in sheet.functions if function.check in known]
    kept = needed([function.check for function in functions], known)
    parts = [(HERE / "toolkit.py").read_text(encoding="utf-8").strip()]
    parts += [text for name, text in known.items() if name in kept]
    table = [f'CHECKS["{f.name}"] = {f.check}' for f in functions]
    table += [f'BONUSES.add("{f.name}")' for f in functions if f.is_bonus]
    code = "\n\n\n".join([*parts, "\n".join(table)])
    return MODULE.format(first_line=FIRST_LINE, code=code, last_line=LAST_LINE)


def checked_names(source: str) -> list[str]:
    """Les fonctions que teste une cellule de code."""
    return re.findall(r"(?m)^(?:check_function|FunctionCheck)\(.(\w+)", source)


def without_checks(source: str) -> str:
    """Une cellule de code sans nos tests, mais avec ce que l'étudiant y a ajouté."""
    for pattern in OURS:
        source = re.sub(rf"(?ms)^{pattern}[ \t]*\r?$\n?", "", source)
    return source
