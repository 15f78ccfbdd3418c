"""Les fichiers locaux que cite une cellule, lus dans le HTML qu'elle affiche."""

import base64
import os
import re
from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote

from nbconvert.filters import markdown2html
from nbformat import NotebookNode

from hax606x.notebooks.files import digest

SVG = "image/svg+xml"
IMAGE_TYPES = {".svg": SVG, ".jpg": "image/jpeg"} | {
    f".{kind}": f"image/{kind}" for kind in ("png", "jpeg", "gif", "webp", "bmp")
}
ATTRIBUTES = {"src", "srcset", "href", "xlink:href", "data", "poster"}
LOCAL = re.compile(
    r"""(file|blob|attachment):
    | (https?:)?//(localhost|127\.0\.0\.1)\b
    | (?!\#|//|[a-z][a-z+]+:).  # un chemin : ni une ancre, ni un site, ni un protocole
    """,
    re.IGNORECASE | re.VERBOSE,
)


class Addresses(HTMLParser):
    """Les adresses locales d'un HTML : celles des images, et les autres."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.images: list[str] = []
        self.as_text: list[str] = []  # des images que Markdown n'a pas reconnues
        self.others: list[str] = []
        self.in_code = False
        self.feed(html.replace("<![", "<!"))  # HTMLParser peut échouer sur « <![ »

    def note(self, found: list[str], address: str) -> None:
        if LOCAL.match(address):
            found.append(unquote(address))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.in_code |= tag in ("code", "pre")
        for name, value in attrs:
            if name in ATTRIBUTES and value:
                is_image = (tag, name) == ("img", "src")
                self.note(self.images if is_image else self.others, value.strip())

    def handle_endtag(self, tag: str) -> None:
        self.in_code &= tag not in ("code", "pre")

    def handle_data(self, data: str) -> None:
        """Une image reste du texte si son nom a une espace, ou dans un bloc HTML."""
        if not self.in_code:
            for address in re.findall(r"!\[[^\]]*\]\((.+?\.\w+)\)", data):
                self.note(self.as_text, address)


def render(text: str) -> str:
    """Le HTML d'un texte. La majuscule évite que nbconvert cherche l'image jointe."""
    html = markdown2html(text.replace("attachment:", "Attachment:"))
    return html.replace("Attachment:", "attachment:")


def in_markdown(text: str) -> Addresses:
    """Les adresses locales d'un texte en Markdown."""
    return Addresses(render(text))


def in_outputs(cell: NotebookNode) -> Iterator[str]:
    """Les adresses locales des sorties d'une cellule."""
    readers = {"text/html": Addresses, SVG: Addresses, "text/markdown": in_markdown}
    for output in cell.get("outputs", []):
        for kind in readers.keys() & output.get("data", {}):
            found = readers[kind](output.data[kind])
            yield from found.images + found.as_text + found.others


def relink(text: str, address: str, new: str) -> str:
    """Remplace `address` là seulement où elle est celle d'une image."""
    spelling = ""
    for character in address:
        encoded = "%" + character.encode().hex("%")
        spelling += rf"(?:\\?{re.escape(character)}|(?i:{encoded}))"
    probe = digest(text) + "="  # un « = » demande des guillemets dans une balise
    for match in reversed(list(re.finditer(spelling, text))):
        before, after = text[: match.start()], text[match.end() :]
        for quote in ("", '"'):
            if probe in in_markdown(before + quote + probe + quote + after).images:
                text = before + quote + new + quote + after
                break
    return text


def picture(address: str, cell: NotebookNode, folders: list[Path]) -> dict[str, str]:
    """Le contenu d'une image en base 64, par type. Vide si elle manque."""
    for name, attached in cell.get("attachments", {}).items():
        if address == f"attachment:{unquote(name)}":
            return attached
    for folder in folders:
        file = folder / address
        kind = IMAGE_TYPES.get(file.suffix.lower())
        if kind and os.path.isfile(file):
            return {kind: base64.b64encode(file.read_bytes()).decode()}
    return {}


def data_address(image: dict[str, str]) -> str:
    """L'adresse qui contient l'image elle-même."""
    kind, content = next(iter(image.items()))
    return f"data:{kind};base64,{content}"


def embed(cell: NotebookNode, folders: list[Path]) -> None:
    """Joint à une cellule de texte ses images, sous une forme qui s'affiche."""
    found = in_markdown(cell.source)
    for address in dict.fromkeys(found.images + found.as_text):
        image = picture(address, cell, folders)
        is_attached = address.startswith("attachment:") and address not in found.as_text
        if SVG in image:  # JupyterLab n'affiche pas un SVG joint
            cell.source = relink(cell.source, address, data_address(image))
        elif image and not is_attached:
            name = digest(address) + Path(address).suffix.lower()
            cell.setdefault("attachments", {})[name] = image
            cell.source = relink(cell.source, address, f"attachment:{name}")


def embed_images(cell: NotebookNode, folders: list[Path]) -> list[str]:
    """Incorpore au texte ses images, et nomme tout fichier qui manquera au lecteur."""
    problems = []
    files = list(in_outputs(cell))
    if cell.cell_type == "markdown":
        embed(cell, folders)
        left = in_markdown(cell.source)
        files += left.others
        for address in dict.fromkeys(left.images + left.as_text):
            if not picture(address, cell, folders):
                problems.append(f"l'image {address} manque, ou son format est inconnu")
            elif address in left.as_text or not picture(address, cell, []):
                problems.append(f"l'image {address} est à écrire hors d'un bloc HTML")
    for address in dict.fromkeys(files):
        problems.append(
            f"le lecteur n'aura pas le fichier {address} : mettez son contenu dans le "
            "notebook (une image se glisse dans une cellule de texte)"
        )
    return problems


def inline_attachments(cell: NotebookNode) -> None:
    """nbconvert oublie les images jointes des <img>, et s'arrête s'il en manque une."""
    if cell.cell_type == "markdown":
        found = in_markdown(cell.source)
        for address in dict.fromkeys(found.images + found.as_text):
            if address.startswith("attachment:"):
                image = picture(address, cell, [])
                new = data_address(image) if image else "introuvable"
                cell.source = relink(cell.source, address, new)
    cell.pop("attachments", None)
