"""Ce qu'une page montre d'une copie : ses textes et ses images, rien qui s'exécute."""

import re
import string

from bs4 import BeautifulSoup, Tag
from bs4.element import PreformattedString
from traitlets.config import Config

from hax606x.notebooks.links import render

TAGS = re.compile(
    "h[1-6]|p|div|span|center|blockquote|pre|code|br|hr|img|[ou]l|li"
    "|[bisu]|em|strong|del|font|su[bp]|table|thead|tbody|t[dhr]"
)
ATTRIBUTES = {"alt", "color", "colspan", "height", "rowspan", "src", "start", "width"}
COLOURS = re.compile(r"highlight( hl-\w+)?|\w{1,3}")  # les classes du code coloré
PICTURES = ["image/svg+xml", "image/png", "image/jpeg"]
SHOWN = [*PICTURES, "text/html", "text/markdown", "text/latex", "text/plain"]


def as_text(text: str) -> str:
    """Un texte que Markdown affiche tel quel."""
    special = set(string.punctuation) - set(",.-'")
    return "".join(f"&#{ord(c)};" if c in special else c for c in text)


def clean(html: str) -> str:
    """Un HTML sans script, sans style et sans identifiant, qui serait celui d'une case.

    Le filtre de nbconvert retirerait aussi les images et les tableaux.
    """
    page = BeautifulSoup(html.replace("<![", "<!"), "html.parser")
    for hidden in page.select("script, style, a.anchor-link"):
        hidden.extract()
    for node in list(page.descendants):
        if isinstance(node, PreformattedString):  # un commentaire, une déclaration
            node.extract()
        elif isinstance(node, Tag) and TAGS.fullmatch(node.name):
            is_code = COLOURS.fullmatch(" ".join(node.get("class") or []))
            kept = ATTRIBUTES | {"class"} if is_code else ATTRIBUTES
            node.attrs = {k: v for k, v in node.attrs.items() if k in kept}
        elif isinstance(node, Tag):
            node.unwrap()
    return str(page)


def clean_markdown(text: str) -> str:
    """Le même HTML, pour un texte en Markdown."""
    return clean(render(text))


FILTERS = {
    "clean_html": f"{__name__}.clean",
    "markdown2html": f"{__name__}.clean_markdown",
}
HARMLESS = Config(
    HTMLExporter={"sanitize_html": True, "filters": FILTERS},
    NbConvertBase={"display_data_priority": SHOWN},
)
