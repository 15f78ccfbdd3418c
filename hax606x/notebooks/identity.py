"""Le nom de l'étudiant : dans le nom du fichier, et dans le notebook."""

import re
import unicodedata

from anyascii import anyascii
from nbformat import NotebookNode

from hax606x.notebooks.files import EXAM

# Les consignes s'arrêtent à leurs derniers mots : ce que l'étudiant écrit à la suite est gardé.
HOW_TO_HAND_IN = re.compile(r"\*\*Pour rendre ce travail\*\*.*?(par le sujet|pour vous)\.")
BYLINE = re.compile(rf"{HOW_TO_HAND_IN.pattern}|\*\*Copie de [^*]+\*\*")


def file_name(first_name: str, last_name: str) -> str:
    """Nom de fichier demandé par le sujet, réduit à des lettres ASCII, chiffres et tirets."""
    parts = []
    for name in (first_name, last_name):
        parts.append(re.sub("[^A-Za-z0-9]+", "-", anyascii(name)).strip("-"))
        if "/" in name or "\\" in name:
            raise ValueError(f"un nom ne peut contenir ni / ni \\ : {name!r}")
        if not 1 <= len(parts[-1]) <= 100:
            raise ValueError(f"le prénom et le nom doivent avoir de 1 à 100 lettres : {name!r}")
    if parts[0].lower() == "prenom" or parts[1].lower() == "nom":
        raise ValueError("remplacez « Prénom » et « Nom » par votre prénom et votre nom")
    return EXAM.replace("Prenom_Nom", "_".join(parts))


def set_variable(notebook: NotebookNode, variable: str, name: str) -> None:
    """Remplace la ligne `variable = ...` du notebook ; `repr` garde le nom à l'état de texte."""
    line, count = f"{variable} = {unicodedata.normalize('NFC', name.strip())!r}", 0
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.source, n = re.subn(rf"(?m)^{variable} *=(?!=).*", lambda _: line, cell.source)
            count += n
    if count != 1:
        raise ValueError(
            f"le notebook doit avoir une ligne « {variable} = ... » et il en a {count}"
        )


def sign(notebook: NotebookNode, first_name: str, last_name: str) -> None:
    """Écrit le nom dans le code, et sous le titre à la place des consignes de rendu."""
    set_variable(notebook, "PRENOM", first_name)
    set_variable(notebook, "NOM", last_name)
    name = " ".join(f"{first_name} {last_name}".split())
    as_text = re.sub(r"[][\\`*_<>&$~|:@]", lambda symbol: f"&#{ord(symbol[0])};", name)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = BYLINE.sub(lambda _: f"**Copie de {as_text}**", cell.source)
