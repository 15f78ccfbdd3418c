"""Local files that a cell refers to: embedded, or named."""

from urllib.parse import quote

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from hax606x.notebooks.links import embed_images

PICTURE = {"image/png": "cGljdHVyZQ=="}  # b"picture"
IMAGES = [
    "![a]({})",
    '![]({} "titre")',
    "![](<{}>)",
    "![a][b]\n\n[b]: {}",
    "<IMG width=9 src='{}'>",
    "<center>\n<img src={} >\n</center>",
    "| a |\n|---|\n| ![]({}) |",
]
OTHERS = [
    "[annexe]({})",
    "[annexe][b]\n\n[b]: {}",
    "<a href='{}'>annexe</a>",
    "<video><source src='{}'></video>",
    "<object data='{}'></object>",
    "<iframe src='{}'></iframe>",
]


@pytest.mark.parametrize("syntax", IMAGES)
def test_an_image_is_attached_and_no_other_text_changes(tmp_path, syntax, rng):
    name = "a" + "".join(rng.choice(list("bé _-%#+.&"), 5)) + "c.PNG"
    (tmp_path / name).write_bytes(b"picture")
    address = quote(name)
    prose = f"Voir {address} et `![]({address})`.\n\n"
    cell = new_markdown_cell(prose + syntax.format(address))
    assert embed_images(cell, [tmp_path]) == []
    ((attached, content),) = cell.attachments.items()
    assert content == PICTURE
    assert cell.source == prose + syntax.format(f"attachment:{attached}")


def test_names_as_people_type_them(tmp_path):
    for name in ("a.png", "data.png", "é plot (1).png"):
        (tmp_path / name).write_bytes(b"picture")
    cell = new_markdown_cell(
        "![a.png](a.png) ![](./a.png) ![](data.png) ![](é%20plot%20(1).png)\n"
        f"![](é plot (1).png) ![]({tmp_path / 'a.png'}) ![](attachment:b c.png)",
        attachments={"b c.png": PICTURE},
    )
    assert embed_images(cell, [tmp_path]) == []
    assert cell.source.startswith("![a.png](attachment:")
    names = [text.partition(")")[0] for text in cell.source.split("(attachment:")[1:]]
    assert [cell.attachments[name] for name in names] == [PICTURE] * 7
    assert " " not in "".join(names)


@pytest.mark.parametrize("syntax", IMAGES + OTHERS)
@pytest.mark.parametrize(
    "address",
    [
        "annexe.pdf",
        "gone.png",
        "attachment:gone.png",
        "C:/gone.png",
        "file:///gone.png",
        "http://localhost:8888/files/gone.png",
    ],
)
def test_any_other_local_file_is_named(tmp_path, syntax, address):
    (tmp_path / "annexe.pdf").touch()
    text = syntax.format(address)
    cell = new_markdown_cell(text)
    (problem,) = embed_images(cell, [tmp_path])
    assert f" {address} " in problem and cell.source == text


@pytest.mark.parametrize("address", ["a.png", "attachment:a.png"])
def test_an_image_that_stays_text_is_named(tmp_path, address):
    (tmp_path / "a.png").touch()
    text = f"<center>![]({address})</center>"
    cell = new_markdown_cell(text, attachments={"a.png": PICTURE})
    (problem,) = embed_images(cell, [tmp_path])
    assert "bloc HTML" in problem and cell.source == text


def test_no_text_costs_the_copy(tmp_path, rng):
    markup = r"![ ]( ) <![ <!-- <? <img src= > < <div> ``` $ # | & % \ [ ] : a.png"
    pieces = [*markup.split(), " ", "\n", "\n\n", "%00", "attachment:"]
    for _ in range(100):
        text = "".join(rng.choice(pieces, 12))
        cell = new_markdown_cell(text)
        embed_images(cell, [tmp_path])
        assert cell.source == text


@pytest.mark.parametrize(
    "data",
    [
        {"text/html": "<img src='a.png'>"},
        {"text/markdown": "![](a.png)"},
        {"image/svg+xml": "<?xml ?><svg><image xlink:href='a.png'/></svg>"},
    ],
)
def test_a_file_in_an_output_is_named(tmp_path, data):
    (tmp_path / "a.png").touch()
    cell = new_code_cell(outputs=[new_output("display_data", data)])
    (problem,) = embed_images(cell, [tmp_path])
    assert " a.png " in problem


@pytest.mark.parametrize(
    "text",
    [
        "![](https://example.org/a.png) [a](//example.org) [b](mailto:a@example.org)",
        "# Titre\n[haut](#Titre) ![](data:image/png;base64,AAAA)",
        "$f[x](y)$ et $$g[x](y.z)$$",
        "`![](a b.png)`\n\n```python\n'![](a.png)'\n```\n\n    <img src=a.png>",
        "<!-- ![](a.png) <img src=a.png> -->",
        "![](attachment:a.png) ![](attachment:b%20c.png)",
    ],
)
def test_what_needs_no_file_is_left_alone(tmp_path, text):
    cell = new_markdown_cell(text, attachments={"a.png": PICTURE, "b c.png": PICTURE})
    assert embed_images(cell, [tmp_path]) == []
    assert cell.source == text and len(cell.attachments) == 2
