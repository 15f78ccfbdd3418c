"""Le nom de l'étudiant : dans le nom du fichier, et dans les lignes PRENOM et NOM."""

import ast
import json
import re
import unicodedata
from pathlib import Path

from anyascii import anyascii
from nbformat import NotebookNode

from hax606x.notebooks.files import EXAM

STRING = r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'"""
NAME_LINE = re.compile(rf"(?m)^(PRENOM|NOM)( *= *)({STRING})")


def letters(text: str) -> str:
    """Ce qui reste d'un nom sans accents, majuscules ni séparateurs."""
    return re.sub("[^a-z0-9]", "", anyascii(text).lower())


def file_name(first_name: str, last_name: str) -> str:
    """Nom de fichier demandé par le sujet, en lettres ASCII, chiffres et tirets."""
    parts = []
    for name in (first_name, last_name):
        parts.append(re.sub("[^A-Za-z0-9]+", "-", anyascii(name)).strip("-"))
        if "/" in name or "\\" in name or not 1 <= len(parts[-1]) <= 100:
            raise ValueError(f"un nom a de 1 à 100 lettres, sans / ni \\ : {name!r}")
    if letters(first_name) == "prenom" or letters(last_name) == "nom":
        raise ValueError("remplacez « Prénom » et « Nom » par les vôtres")
    return EXAM.replace("Prenom_Nom", "_".join(parts))


def check_file_name(source: Path, first_name: str, last_name: str) -> None:
    """Refuse un fichier nommé pour quelqu'un d'autre. « -Copy1 » n'est pas un nom."""
    named = re.fullmatch("(?i)tp_final_HAX606X_(.+_.+)", source.stem)
    allowed = rf"(prenomnom.*|{letters(first_name + last_name)}(copy|copie|v)?\d*)"
    if named and not re.fullmatch(allowed, letters(named[1])):
        raise ValueError(
            f"{source} porte un autre nom que le vôtre. S'il est à vous, renommez-le "
            f"{file_name(first_name, last_name)}"
        )


def is_anothers(notebook: NotebookNode, first_name: str, last_name: str) -> bool:
    """Vrai si PRENOM et NOM sont remplis, et qu'aucun n'est celui de l'étudiant."""
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    written = {letters(name) for _, _, name in NAME_LINE.findall(code)}
    possible = {letters(first_name), letters(last_name), "prenom", "nom", ""}
    return bool(written) and written.isdisjoint(possible)


def seed(names: dict[str, str]) -> int:
    """La graine du sujet : la longueur du prénom et du nom, sans les espaces."""
    return len("".join(unicodedata.normalize("NFC", "".join(names.values())).split()))


def sign(notebook: NotebookNode, first_name: str, last_name: str) -> list[str]:
    """Remplit PRENOM et NOM s'ils restent à remplir, et dit ce qui a changé."""
    given = {"PRENOM": first_name, "NOM": last_name}
    before, after = {}, {}

    def fill(line: re.Match[str]) -> str:
        variable, equals, literal = line.groups()
        name = before[variable] = after[variable] = ast.literal_eval(literal)
        if not name.strip():
            raise ValueError(
                f"{variable} est vide. Remplissez-le dans le notebook, relancez tout "
                "et relisez vos réponses : la graine en dépend"
            )
        if letters(name) == letters(given[variable]):
            return line[0]
        if letters(name) != letters(variable):
            raise ValueError(
                f"le notebook dit {line[0]}, et la commande « {given[variable]} »"
            )
        after[variable] = unicodedata.normalize("NFC", given[variable].strip())
        return variable + equals + json.dumps(after[variable], ensure_ascii=False)

    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.source = NAME_LINE.sub(fill, cell.source)
    if before.keys() != given.keys():
        raise ValueError('il faut une ligne PRENOM = "..." et une ligne NOM = "..."')
    changes = [
        f"Votre notebook dit encore {variable} = « {before[variable]} » : "
        f"la copie dit « {after[variable]} »."
        for variable in given
        if before[variable] != after[variable]
    ]
    if seed(before) != seed(after):
        changes.append(
            f"Cela change la graine, de {seed(before)} à {seed(after)} : écrivez votre "
            "nom dans votre notebook, relancez-le et relisez-y vos réponses."
        )
    return changes
