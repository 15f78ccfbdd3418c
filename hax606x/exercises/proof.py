"""Fait passer au corrigé les tests de son édition, avant qu'on la distribue."""

import re
from collections.abc import Iterator
from contextlib import chdir, redirect_stdout
from io import StringIO
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from hax606x.exercises.check_code import checks_by_file, checks_module
from hax606x.exercises.sheet import Function, Sheet, named, role
from hax606x.notebooks.console import say
from hax606x.notebooks.files import tags


def failures(function: Function, checks: dict, names: dict) -> list[str]:
    """Chaque valeur périmée d'un test, puis le refus qui l'arrête, s'il y en a un."""
    test = checks["FunctionCheck"](function.name, names)
    found = []

    def equal(what: str, value: Any, expected: Any, *_: Any, **tolerance: Any) -> None:
        value, expected = test.numbers(value, what), test.numbers(expected, what)
        if not test.matches(value, expected, **tolerance):
            old, new = test.show(expected.tolist()), test.show(value.tolist())
            found.append(f"{test.last_call} donne {new}, et le test attend {old}")

    test.equal = equal
    try:
        test.run()
    except checks["CheckFailed"] as refusal:
        found.append(str(refusal))
    return list(dict.fromkeys(found))


def stale_checks(worked: NotebookNode, sheet: Sheet, folder: Path) -> Iterator[str]:
    """Exécute dans `folder` ce qu'aura un étudiant qui a tout juste, et le teste."""
    names: dict[str, Any] = {}
    untested = []
    for cell in worked.cells:
        if cell.cell_type == "code" and role(cell) in ("name", "setup", "to-write"):
            try:
                with chdir(folder), redirect_stdout(StringIO()):
                    exec(re.sub(r"(?m)^%.*", "", cell.source), names)
            except Exception as error:
                if "raises-exception" not in tags(cell):
                    yield f"{named(cell)} échoue : {type(error).__name__}, {error}"
                for question in sheet.questions:
                    if cell in question.cells:
                        say(f"{question.heading} : non vérifié ici ({error})")
                        untested += question.to_write

    module: dict[str, Any] = {}
    exec(checks_module(sheet), module)
    checks = module["_checks"]
    files = {name: path for path, own in checks_by_file().items() for name in own}
    for function in sheet.functions:
        if function.check not in files:
            folder = Path(__file__).with_name("checks")
            yield f"écrivez le test {function.check}, dans un fichier de {folder}"
        elif function not in untested and (found := failures(function, checks, names)):
            title = f"{function.check}, dans {files[function.check]}, refuse le corrigé"
            yield "\n      ".join([title, *found])
