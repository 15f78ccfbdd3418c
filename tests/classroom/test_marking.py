"""From Moodle's archive to its worksheet, with the real nbgrader."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import zipfile
from copy import deepcopy

import browser
import pytest
from bs4 import BeautifulSoup
from nbconvert import PythonExporter
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell
from staffroom import (
    COMMAND,
    ENGLISH,
    MARKING,
    ROOT,
    boxes,
    entry,
    filled,
    full_points,
    hax606x,
    index_of,
    mark,
    table,
    waiting,
    write_archive,
    write_worksheet,
)

from hax606x.exercises.sheet import read_sheet
from hax606x.notebooks.files import EXAM, LAB, read

pytestmark = pytest.mark.acceptance
COMMENT = "Testez norme<eps et non norme>eps ; 2*r*dr vaut x**2 + y**2 ?"
BLANK = "def {}(*args, **options):\n    raise NotImplementedError"


def function_points(sheet):
    return {f.name: f.points for f in read_sheet(read(ROOT / sheet)).functions}


def lab_with(*cells, before="## 5."):
    notebook = filled(LAB)
    index = index_of(notebook, before)
    notebook.cells[index:index] = cells
    return notebook


def rewritten(notebook, **sources):
    for name, source in sources.items():
        notebook.cells[index_of(notebook, f"def {name}(")].source = source
    return notebook


def edited_cells():
    """Splits, duplicates, pastes, merges and deletes, and answers in new cells."""
    notebook = lab_with(
        new_markdown_cell("Dans une cellule à moi ![](attachment:perdue.png) <!-- a"),
        new_raw_cell("Dans une cellule brute <b>"),
        new_code_cell("for _ in range(3):\n    exit()"),
        new_code_cell("%matplotlib widget\nplt.plot([1, 2])"),
        new_code_cell("for i in range(5000):\n    print('pas', i)"),
    )
    cells = notebook.cells
    index = index_of(notebook, "def probability(")
    cells[index].source = "ONE = 2\n" + cells[index].source.replace("1 / (", "ONE / (")
    cells.insert(index + 1, new_code_cell("ONE = 1"))  # mended above its check
    cells.append(deepcopy(cells[index_of(notebook, "def beale(")]))
    cells.insert(0, deepcopy(cells[index_of(notebook, 'check_function("sgd"')]))
    index = index_of(notebook, "def nesterov(")
    cells[index].source += "\n" + cells.pop(index + 1).source + "\nprint('fusion')"
    cells.insert(index, new_code_cell(BLANK.format("nesterov")))
    index = index_of(notebook, "## 3.")
    cells[index - 1].source += "\n\n" + cells.pop(index).source
    del cells[index_of(notebook, "## 6.")]
    for cell in cells:
        cell.metadata.tags = ["same", "same"]
    return notebook


def bare_editor():
    """No metadata, no ids and a BOM, then %reset -f before the last questions."""
    notebook = lab_with(
        new_code_cell("%reset -f\nimport numpy as np, pandas as pd"), before="## 8."
    )
    for cell in notebook.cells:
        cell.metadata = {}
        del cell["id"]
    notebook.update(metadata={}, nbformat_minor=2)
    return json.dumps(notebook).encode("utf-8-sig")


def percent_script():
    parts = []
    for cell in filled(LAB).cells:
        if cell.cell_type == "code":
            parts.append(f"# %%\n{cell.source}")
        else:
            parts.append("# %% [markdown]\n" + re.sub("(?m)^", "# ", cell.source))
    return "\n\n".join(parts).replace("\n", "\r\n")


def exported_script():
    figure = (
        "fig, ax = plt.subplots()\n\nax.plot([1, 2])\n\nprint(len(plt.gca().lines))"
    )
    return PythonExporter().from_notebook_node(lab_with(new_code_cell(figure)))[0]


def colab_script():
    parts = [
        cell.source if cell.cell_type == "code" else f'"""{cell.source}"""'
        for cell in lab_with(new_code_cell("1 / 0")).cells
    ]
    return "\n\n".join(parts)


def own_notebook():
    beale = filled(LAB).cells[index_of(filled(LAB), "def beale(")].source
    sources = ["import numpy as np", beale, "from helpers import nesterov"]
    return new_notebook(cells=[new_code_cell(source) for source in sources])


def doubtful():
    """Functions that are wrong, blank, deleted, renamed, or lack a module."""
    notebook = rewritten(
        filled(LAB),
        beale="def beale(theta):\n    return 0.0",
        rmsprop=BLANK.format("rmsprop"),
        beale_grad="",
        sgd=BLANK.format("sgd") + "\n\ndef my_sgd(): ...",
    )
    notebook.cells += map(new_code_cell, ['open("C:/tp/sonar.csv")', "input()"])
    cell = notebook.cells[index_of(notebook, "def nesterov(")]
    cell.source = f"import absent_module\n{cell.source}"
    return notebook


def accidents():
    """Number: (name, files). Copies 1 to 8 have every function right."""
    killer = new_code_cell("import os\nos._exit(1)")
    return {
        "1": ("Aa Bb", {"copie.ipynb": filled(LAB), "rapport.pdf": b"%PDF"}),
        "2": ("Aa Bb", {"sous dossier/Sans titre (1).IPYNB": edited_cells()}),
        "3": ("Cc, Dd [L3] d'Éé *<b>", {"copie.ipynb.txt": bare_editor()}),
        "4": ("Ee Ff", {"copie.py": percent_script()}),
        "5": ("Gg Hh", {"copie.py": exported_script()}),
        "6": ("Ii Jj", {"copie.ipynb": filled(LAB, version=3)}),
        "7": ("Kk Ll", {"copie.ipynb": lab_with(killer)}),
        "8": ("Kk Mm", {"copie.py": colab_script()}),
        "10": ("Mm Nn", {"copie.ipynb": doubtful()}),
        "11": ("Oo Pp", {"copie.ipynb": own_notebook()}),
        "20": ("Qq Rr", {"a.ipynb": filled(LAB), "b.ipynb": filled(LAB)}),
        "21": ("Ss Tt", {"copie.ipynb": '{"cells": [{"cell_'}),
        "22": ("Uu Vv", {"copie.pdf": b"%PDF\xff"}),
        "23": ("Ww Xx", {"copie.ipynb": b" " * 50_000_001}),
        "24": ("Yy Zz", {"copie.ipynb": filled(EXAM)}),
    }


def archive_of(students, path, day=1):
    files = {
        entry(name, number, file): content
        for number, (name, deposit) in students.items()
        for file, content in deposit.items()
    }
    return write_archive(path, files, day)


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    top = tmp_path_factory.mktemp("class")
    students = accidents()
    folder = top / "TP d'été (2027)"
    printed = hax606x(
        "corriger", archive_of(students, top / "a.zip"), folder, "--tp", status=1
    )
    return students, folder, printed


@pytest.fixture
def lab(first_run, tmp_path):
    """That class, in a folder that the test may change."""
    students, folder, _ = first_run
    return dict(students), shutil.copytree(folder, tmp_path / folder.name)


def worksheet_of(students, folder, **options):
    names = {number: name for number, (name, _) in students.items()}
    return write_worksheet(
        folder.with_name("f.csv"), names | {"99": "Ab Sent"}, **options
    )


def grades(folder):
    rows = table(folder / "moodle/notes.csv")[1:]
    return {re.sub(r"\D", "", row[0]): row[3] for row in rows if row[3]}


def pages(folder):
    with zipfile.ZipFile(folder / "moodle/retours.zip") as archive:
        return {
            name.split("_")[1]: BeautifulSoup(archive.read(name), "html.parser").body
            for name in archive.namelist()
        }


def test_no_accident_costs_a_right_function_its_points(first_run):
    _, folder, _ = first_run
    by_hand = dict.fromkeys(full_points(folder))
    for student in "12345678":
        assert boxes(folder, student, "auto_score") == function_points(LAB) | by_hand
        assert waiting(folder, student) == by_hand.keys()


def test_a_zero_is_automatic_only_when_the_function_is_at_fault(first_run):
    _, folder, _ = first_run
    right = function_points(LAB) | dict.fromkeys(full_points(folder))
    expected = {"beale": 0, "rmsprop": 0, "beale_grad": None, "nesterov": None}
    expected["sgd"] = None
    assert boxes(folder, "10", "auto_score") == right | expected
    assert waiting(folder, "11") == right.keys() - {"beale"}


def test_each_problem_is_named_with_its_remedy(first_run):
    _, _, printed = first_run
    for line in [
        r"Kk Ll.*4\. La fonction de Beale.*arrête ou bloque le noyau.*7/1/remplacement",
        r"Mm Nn.*absent_module.*pip install",
        r"Mm Nn.*C:/tp/sonar.csv.*10/1/remplacement",
        r"Mm Nn.*10/1/remplacement.*input",
        r"Oo Pp.*ne part pas du notebook distribué",
        r"Qq Rr.*PAS DE NOTE.*a\.ipynb, b\.ipynb.*20/1/remplacement",
        r"Ss Tt.*PAS DE NOTE.*pas un notebook lisible",
        r"Uu Vv.*PAS DE NOTE.*copie\.pdf",
        r"Ww Xx.*PAS DE NOTE.*50 Mo",
        r"Yy Zz.*PAS DE NOTE.*l'autre sujet",
        r"10/10 .*",
        r"Formgrader.*hax606x formgrader .*\n\Z",
    ]:
        assert re.search(line, printed), printed


def test_the_marker_reads_each_answer_above_its_box_and_no_check_code(first_run):
    students, folder, _ = first_run
    copy = read(folder / "autograded/2/tp/copie.ipynb")
    texts = [
        "## 4.",
        "cellule à moi",
        "cellule brute",
        "Beale n'a pas",
        "## 5.",
        "fusion",
    ]
    assert sorted(texts, key=lambda text: index_of(copy, text)) == texts
    assert (
        "image/png" in copy.cells[index_of(copy, "plt.plot([1, 2])")].outputs[-1].data
    )
    (printed,) = copy.cells[index_of(copy, "range(5000)")].outputs
    assert re.fullmatch(
        "(?s)pas 0\n[^[]*\\[… affichage abrégé[^[]*pas 4999\n", printed.text
    )
    for student in "2456":
        text = (folder / f"autograded/{student}/tp/copie.ipynb").read_text()
        assert not re.search("FunctionCheck|check_function|check_progress", text)
    script = read(folder / "autograded/5/tp/copie.ipynb")
    assert script.cells[index_of(script, "ax.plot")].outputs[0].text == "1\n"
    kept = folder / "depots/4/1/original/copie.py"
    assert kept.read_bytes() == students["4"][1]["copie.py"].encode()


def test_git_ignores_the_folder(lab, tmp_path):
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    assert not subprocess.check_output(["git", "status", "-s"], cwd=tmp_path)


def test_only_whole_marks_reach_the_worksheet(lab):
    students, folder = lab
    full = full_points(folder)
    mark(folder, "1", full)
    mark(folder, "2", full | {"q4": 0.25})
    mark(folder, "3", full)
    mark(folder, "4", {"q2": 1})
    mark(folder, "10", full)  # but not its doubtful functions
    worksheet = worksheet_of(students, folder, grades={"4": "12,00", "99": "3,00"})
    printed = hax606x("notes", folder, worksheet, status=1)

    second = f"{20.25 - full['q4']:.2f}".replace(".", ",")
    assert grades(folder) == {"1": "20,00", "2": second, "3": "20,00", "99": "3,00"}
    before, after = table(worksheet), table(folder / "moodle/notes.csv")
    assert [row[:3] + row[4:] for row in after] == [r[:3] + r[4:] for r in before]
    unmarked = re.findall(r"n° (\d+)\) : PAS DE NOTE", printed)
    assert set(unmarked) == students.keys() - {"1", "2", "3"}
    assert "Ab Sent (n° 99) : pas de copie" in printed and "garde 12,00" in printed
    returned = pages(folder)
    assert returned.keys() == {"1", "2", "3"}
    assert returned["3"].h1.text.startswith(f"{students['3'][0]} : 20 / 20")
    assert "logistic_grad : " in returned["2"].text

    mark(folder, "1", {"q2": full["q2"] - 0.5})
    worksheet = worksheet_of(students, folder, header=ENGLISH, maximum="100.00")
    hax606x("notes", folder, worksheet, status=1)
    assert grades(folder)["1"] == "97.50"
    assert "19,5 / 20" in pages(folder)["1"].h1.text


def test_a_groups_mark_reaches_each_member(tmp_path):
    files = {
        entry("Aa amp; Bb", 2): filled(LAB),
        "Groupe par défaut_assignsubmission_file/copie.ipynb": filled(LAB),
    }
    folder = tmp_path / "tp"
    hax606x("corriger", write_archive(tmp_path / "a.zip", files), folder, "--tp")
    mark(folder, "2", full_points(folder))
    mark(folder, "0", dict.fromkeys(full_points(folder), 0))
    lines = ["Identifiant,Nom complet,Groupe,Note,Note maximale"]
    for number, group in enumerate(["Aa & Bb", "Groupe par défaut", "Aa & Bb"], 1):
        lines.append(f"Participant{number},Élève {number},{group},,20.00")
    (tmp_path / "f.csv").write_text("\n".join(lines), encoding="utf-8")

    printed = hax606x("notes", folder, tmp_path / "f.csv", status=1)
    assert grades(folder) == {"1": "20.00", "2": "9.50", "3": "20.00"}
    assert "sans groupe" in printed and pages(folder)["2"].h1.text.startswith("Aa & Bb")


def test_a_newer_archive_a_repair_then_an_older_archive(lab):
    students, folder = lab
    full = full_points(folder)
    mark(folder, "1", full)
    mark(folder, "10", full | {"beale_grad": 0, "nesterov": 0, "sgd": 0})
    older = archive_of({"10": students["10"]}, folder.with_name("older.zip"))
    students["10"] = "Mm Nn", {"copie.ipynb": filled(LAB)}
    newer = archive_of(students, folder.with_name("newer.zip"), day=2)
    shutil.copy(
        folder / "depots/20/1/original/b.ipynb", folder / "depots/20/1/remplacement"
    )

    printed = hax606x("corriger", newer, folder, "--tp", status=1)
    assert "Copies à exécuter : 2 sur" in printed
    assert re.search("Mm Nn.*à confirmer", printed)
    assert not waiting(folder, "1") and waiting(folder, "20") == full.keys()
    assert waiting(folder, "10") == {*full, "beale_grad", "nesterov", "sgd"}
    assert boxes(folder, "10", "manual_score")["q4"] == full["q4"]
    assert "absent_module" in (folder / "depots/10/1/original/copie.ipynb").read_text()

    printed = hax606x("corriger", older, folder, "--tp", status=1)
    assert "Copies à exécuter : 0 sur" in printed
    assert re.search("Mm Nn.*plus récente", printed)
    assert re.search("Absents de cette archive.*Aa Bb", printed)
    hax606x("notes", folder, worksheet_of(students, folder), status=1)
    assert grades(folder) == {"1": "20,00"}


def test_an_interrupted_run_leaves_no_stale_mark_and_an_endless_loop_ends(lab):
    students, folder = lab
    mark(folder, "1", full_points(folder))
    started = folder.with_name("started")
    loop = f"open({str(started)!r}, 'w')\nwhile True:\n    print('encore')"
    students["1"] = "Aa Bb", {"copie.ipynb": lab_with(new_code_cell(loop))}
    archive = archive_of(students, folder.with_name("b.zip"), day=2)
    command = [*COMMAND, "corriger", archive, folder, "--tp"]
    with subprocess.Popen(command, start_new_session=True, cwd=ROOT) as process:
        browser.wait_until(started.exists)
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(timeout=60) == 1
    printed = hax606x("notes", folder, worksheet_of(students, folder), status=1)
    assert grades(folder) == {} and "relancez « corriger »" in printed

    with open(folder / "nbgrader_config.py", "a") as config:
        config.write(
            "c.Execute.timeout_func = lambda c: 2 if 'encore' in c.source else 120"
        )
    printed = hax606x("corriger", archive, folder, "--tp", status=1)
    assert re.search("Aa Bb.*Beale.*augmentez le délai", printed)
    assert function_points(LAB).items() <= boxes(folder, "1", "auto_score").items()
    assert waiting(folder, "1") == full_points(folder).keys()


def test_files_of_another_assignment_are_refused_and_change_nothing(lab, tmp_path):
    students, folder = lab
    before = {path: path.read_bytes() for path in folder.glob("depots/*/*.json")}
    renumbered = {f"10{number}": student for number, student in students.items()}
    labs = archive_of({"101": students["1"]}, tmp_path / "labs.zip")
    for arguments, cause in [
        (["corriger", labs, tmp_path / "new"], "ajoutez --tp"),
        (["corriger", labs, folder], "l'autre devoir"),
        (["corriger", labs, folder, "--tp"], "d'autres numéros"),
        (["corriger", labs, tmp_path, "--tp"], "dossier neuf"),
        (["notes", folder, worksheet_of(renumbered, folder)], "autre devoir"),
    ]:
        assert cause in hax606x(*arguments, status=1)
    assert before == {p: p.read_bytes() for p in folder.glob("depots/*/*.json")}
    assert not (folder / "moodle").exists() and not (tmp_path / "new").exists()


def test_changed_points_go_back_to_the_marker(tmp_path, project, monkeypatch):
    monkeypatch.chdir(project)  # its own hax606x/ comes first
    students, folder = {"1": ("Aa Bb", {"copie.ipynb": filled(LAB)})}, tmp_path / "tp"
    archive = archive_of(students, tmp_path / "a.zip")
    hax606x("corriger", archive, folder, "--tp")
    full = full_points(folder)
    mark(folder, "1", full)

    def exchange(path, first, second):
        names = {first: second, second: first}
        pattern = "|".join(map(re.escape, names))
        path.write_text(re.sub(pattern, lambda m: names[m[0]], path.read_text()))

    exchange(project / "hax606x/exercises/lab.toml", "q2.points", "q7.points")
    assert "sous [q2]" in hax606x("corriger", archive, folder, "--tp", status=1)
    exchange(project / "hax606x/classroom/guides/tp.toml", "[q2]", "[q7]")
    worksheet = worksheet_of(students, folder)
    assert "suivent l'ancien" in hax606x("notes", folder, worksheet, status=1)
    assert "ont changé" in hax606x("corriger", archive, folder, "--tp")
    assert waiting(folder, "1") == {"q2", "q7"}
    assert full_points(folder) == full | {"q2": full["q7"], "q7": full["q2"]}


@pytest.fixture(scope="module")
def exam(tmp_path_factory):
    top = tmp_path_factory.mktemp("exam")
    wrong = rewritten(
        filled(EXAM, version=3),
        rastrigin="def rastrigin(point, A=1.0):\n    return point[0] ** 2",
        cosine_restart_schedule=BLANK.format("cosine_restart_schedule"),
    )
    students = {
        "1": ("Éa Bb", {"tp_final_HAX606X_Ea_Bb.ipynb": filled(EXAM)}),
        "2": ("Cc Dd", {EXAM: filled(EXAM, version=3)}),
        "3": ("Ee Ff", {"tp_final_HAX606X_Ee_Gg.ipynb": wrong}),
    }
    hax606x("corriger", archive_of(students, top / "a.zip"), top / "controle")
    return students, top / "controle"


def test_the_exam_has_a_capped_bonus_and_a_point_off_for_its_file_name(exam, tmp_path):
    students, folder = exam[0], shutil.copytree(exam[1], tmp_path / "controle")
    full = full_points(folder)
    del full["nom-du-fichier"]
    assert {"qualite": 1, "execution": 1}.items() <= full.items()
    assert waiting(folder, "3") == {*full, "nom-du-fichier", "run_scipy"}
    assert boxes(folder, "3", "auto_score")["cosine_restart_schedule"] == 0
    for student in students:
        mark(folder, student, full)
    hax606x("notes", folder, worksheet_of(students, folder), status=1)
    assert grades(folder) == {"1": "20,00", "2": "19,00"}
    rows = [row.text.split() for row in pages(folder)["2"].table("tr")]
    assert rows[-2:] == [
        ["Nom", "du", "fichier", "incorrect", "−1"],
        ["Note", "19", "/", "20"],
    ]


def test_marking_in_formgrader(exam, tmp_path):
    students, folder = exam[0], shutil.copytree(exam[1], tmp_path / "controle")
    command = ["env", "BROWSER=true", *COMMAND, "formgrader", folder]
    with browser.serve(command, ROOT) as url, browser.chromium() as page:
        page.route("https://**", lambda route: route.abort())  # MathJax
        page.goto(url(route="formgrader/gradebook/controle/copie"))
        page.get_by_text("Cc Dd, n° 2").wait_for()
        page.screenshot(path=tmp_path / "list.png")
        page.get_by_text("Éa Bb, n° 1").click()
        page.locator("input.needs_manual_grade").first.wait_for()
        for name in sorted(waiting(folder, "1")):
            with page.expect_response("**/api/grade/*"):
                page.locator(f"input#{name}").press_sequentially("0,25")
                page.keyboard.press("Tab")
        with page.expect_response("**/api/comment/*"):
            page.locator("#q2-comment").fill(COMMENT)
            page.keyboard.press("Tab")
        page.screenshot(path=tmp_path / "copy.png")

        # None of these slips changes a mark.
        alerts = []
        page.on("dialog", lambda box: (alerts.append(box.message), box.accept()))
        for name in ("rastrigin", "q2"):
            page.locator(f"input#{name}").click()
            page.mouse.wheel(0, 100)
            page.keyboard.press("ArrowDown")
        for slip in ("1/2", "0 5", "25", "-1"):
            page.locator("input#q2").fill(slip)
            page.keyboard.press("Tab")
        assert len(alerts) == 4 and page.locator("input#q2").input_value() == "0.25"
        page.route("**/api/grade/*", lambda route: route.abort())
        with page.expect_event("dialog"):
            page.locator("input#q2").fill("0")
            page.keyboard.press("Tab")
        assert "PAS enregistrée" in alerts[-1]

        hax606x("notes", folder, worksheet_of(students, folder), status=1)
        by_hand = 0.25 * (len(full_points(folder)) - 1)
        expected = sum(function_points(EXAM).values()) + by_hand
        assert grades(folder) == {"1": f"{expected:.2f}".replace(".", ",")}
        returned = pages(folder)["1"]
        assert returned.blockquote.text.strip() == COMMENT


def test_the_students_jupyterlab_has_no_nbgrader():
    jupyter = MARKING.parents[1] / "bin/jupyter"
    for listing in (["labextension", "list"], ["server", "extension", "list"]):
        shown = subprocess.check_output([jupyter, *listing], stderr=subprocess.STDOUT)
        assert b"jupyterlab" in shown and not re.search(b"nbgrader|jupytext", shown)


def test_the_wheel_built_from_the_sdist_has_the_guides(tmp_path):
    subprocess.run([sys.executable, "-m", "build", "-o", tmp_path, ROOT], check=True)
    with zipfile.ZipFile(*tmp_path.glob("*.whl")) as wheel:
        guides = [name for name in wheel.namelist() if "/classroom/guides/" in name]
    assert sorted(name.rpartition("/")[2] for name in guides) == [
        "controle.toml",
        "tp.toml",
    ]
