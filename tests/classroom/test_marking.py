"""From Moodle's archive to its worksheet, with the real nbgrader."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
from copy import deepcopy

import browser
import pytest
from nbconvert import PythonExporter
from nbformat.v4 import (
    new_code_cell,
    new_markdown_cell,
    new_notebook,
    new_output,
    new_raw_cell,
)
from staffroom import (
    BLANK,
    COMMAND,
    ENGLISH,
    MARKING,
    ROOT,
    archive_of,
    boxes,
    comments,
    entry,
    filled,
    full_points,
    function_points,
    grades,
    hax606x,
    index_of,
    mark,
    pages,
    rewritten,
    shown,
    stored,
    waiting,
    worksheet_of,
    write_archive,
)

from hax606x.notebooks.files import EXAM, LAB, read

pytestmark = pytest.mark.acceptance


def lab_with(*cells, before="## 5."):
    notebook = filled(LAB)
    index = index_of(notebook, before)
    notebook.cells[index:index] = cells
    return notebook


def worked_source(name):
    return filled(LAB).cells[index_of(filled(LAB), f"def {name}(")].source


def edited_cells():
    """Splits, duplicates, pastes, merges and deletes, and answers in new cells."""
    notebook = lab_with(
        new_markdown_cell("Dans une cellule à moi ![](attachment:perdue.png) <!-- a"),
        new_raw_cell("Dans une cellule brute <b>"),
        new_code_cell("for _ in range(3):\n    exit()"),
        new_code_cell("%matplotlib widget\nplt.plot([1, 2])"),
        new_code_cell("for i in range(5000):\n    print('pas', i)"),
        new_code_cell("for i in range(999):\n    display(i)\nprint('résultat')"),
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
    beale = worked_source("beale")
    own = "def sgd(theta):\n    return theta"
    sources = ["import numpy as np", beale, own, "from helpers import nesterov"]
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


def seen_elsewhere():
    """Saved outputs that our rerun cannot give again."""
    picture = new_output("display_data", {"image/png": "AAAA"})
    live = new_output("display_data", {"application/vnd.plotly.v1+json": {}})
    text = new_output("stream", text="Mounted at /content/drive")
    slider = "from ipywidgets import interact\ninteract(lambda a=1: plt.plot([a]))"
    return lab_with(
        new_code_cell("from google.colab import drive", outputs=[text, picture]),
        new_code_cell("figure_is_gone = True", outputs=[picture]),
        new_code_cell("plotly_figure = True", outputs=[live]),
        new_code_cell("print('redrawn')\nplt.plot([1])", outputs=[text, picture]),
        new_code_cell(
            "1 / 0", outputs=[new_output("error", ename="ZeroDivisionError")]
        ),
        new_code_cell(slider),
    )


def accidents():
    """Number: (name, files). Copies 1 to 9 have every function right."""
    killer = new_code_cell("import os\nos._exit(1)")
    glutton = new_code_cell("rows = []\nwhile True:\n    rows.append(np.ones(10**6))")
    return {
        "1": ("Aa Bb", {"copie.ipynb": filled(LAB), "rapport.pdf": b"%PDF"}),
        "2": ("Aa Bb", {"sous dossier/Sans titre (1).IPYNB": edited_cells()}),
        "3": ("Cc, Dd [L3] d'Éé *<b>", {"copie.ipynb.txt": bare_editor()}),
        "4": ("Ee Ff", {"copie.py": percent_script()}),
        "5": ("Gg Hh", {"copie.py": exported_script()}),
        "6": ("Ii Jj", {"copie.ipynb": filled(LAB, version=3)}),
        "7": ("Kk Ll", {"copie.ipynb": lab_with(killer, glutton)}),
        "8": ("Kk Mm", {"copie.py": colab_script()}),
        "9": ("Kk Nn", {"copie.ipynb": filled(LAB, version=4)}),
        "10": ("Mm Nn", {"copie.ipynb": doubtful()}),
        "11": ("Oo Pp", {"copie.ipynb": own_notebook()}),
        "12": ("Oo Qq", {"copie.ipynb": stored("numpy-1.26", LAB)}),
        "13": ("Oo Rr", {"copie.ipynb": seen_elsewhere()}),
        "20": ("Qq Rr", {"a.ipynb": filled(LAB), "b.ipynb": filled(LAB)}),
        "21": ("Ss Tt", {"copie.ipynb": '{"cells": [{"cell_'}),
        "22": ("Uu Vv", {"copie.pdf": b"%PDF\xff"}),
        "23": ("Ww Xx", {"copie.ipynb": b" " * 50_000_001}),
        "24": ("Yy Zz", {"copie.ipynb": filled(EXAM)}),
    }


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


def test_no_accident_costs_a_right_function_its_points(first_run):
    _, folder, _ = first_run
    by_hand = dict.fromkeys(full_points(folder))
    for student in "123456789":
        assert boxes(folder, student, "auto_score") == function_points(LAB) | by_hand
        assert waiting(folder, student) == by_hand.keys()


def test_a_check_gives_its_points_or_leaves_the_box_to_the_marker(first_run):
    _, folder, _ = first_run
    right = function_points(LAB) | dict.fromkeys(full_points(folder))
    failing = dict.fromkeys(["beale", "rmsprop", "beale_grad", "nesterov", "sgd"])
    assert boxes(folder, "10", "auto_score") == right | failing
    assert waiting(folder, "10") == {*failing, *full_points(folder)}
    assert "✗ beale : valeur : attendu" in str(shown(folder, "10"))


def test_a_name_that_the_student_was_never_given_gets_no_cross(first_run):
    _, folder, _ = first_run
    assert boxes(folder, "11", "auto_score")["beale"] == function_points(LAB)["beale"]
    assert "sgd" in waiting(folder, "11")
    assert not re.search("✗|def fourni", str(shown(folder, "11")))


def test_a_copy_saved_under_numpy_1_shows_what_its_student_saw(first_run):
    _, folder, printed = first_run
    copy = shown(folder, "12")
    assert waiting(folder, "12") == {"gradient_descent", *full_points(folder)}
    check = str(copy.cells[index_of(copy, "# gradient_descent :")].outputs)
    assert re.search("✗.*Sortie enregistrée.*✓ gradient_descent", check)
    error, _, text, figure = copy.cells[index_of(copy, "np.__version__")].outputs
    assert "ename" in error and "image/png" in figure.data
    assert re.match(r"numpy 1\.26.* 798 pas", text.text)
    assert re.search(r"Oo Qq.*ne montrait pas, dans 3\..*np\.Inf", printed)


def test_saved_outputs_are_added_only_where_the_rerun_shows_less(first_run):
    _, folder, printed = first_run
    copy = shown(folder, "13")

    def outputs(code):
        return str(copy.cells[index_of(copy, code)].outputs)

    assert re.search("ModuleNotFound.*enregistrée.*Mounted.*AAAA", outputs("colab"))
    assert re.search("enregistrée.*AAAA", outputs("figure_is_gone"))
    assert "ne peut pas s'afficher" in outputs("plotly_figure")
    assert "enregistrée" not in outputs("redrawn")
    assert "image/png" in outputs("interact(")
    assert re.search("Oo Rr.*google", printed) and not re.search("Oo Rr.*Zero", printed)


def test_each_problem_is_named_with_its_remedy(first_run):
    _, _, printed = first_run
    for line in [
        r"Kk Ll.*4\. La fonction de Beale.*arrête ou bloque le noyau.*7/1/remplacement",
        r"Mm Nn.*absent_module.*pip install",
        r"Mm Nn.*C:/tp/sonar.csv.*10/1/remplacement",
        r"Mm Nn.*input.*10/1/remplacement",
        r"Qq Rr.*PAS DE NOTE.*a\.ipynb, b\.ipynb.*20/1/remplacement",
        r"Ss Tt.*PAS DE NOTE.*pas un notebook lisible",
        r"Uu Vv.*PAS DE NOTE.*copie\.pdf",
        r"Ww Xx.*PAS DE NOTE.*50 Mo",
        r"Yy Zz.*PAS DE NOTE.*l'autre sujet",
        r"13/13 .*",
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
    *displayed, last = copy.cells[index_of(copy, "range(999)")].outputs
    assert last.text == "résultat\n" and len(displayed) <= 301
    for student in "24569":
        text = (folder / f"autograded/{student}/tp/copie.ipynb").read_text()
        assert not re.search("FunctionCheck|check_function|check_progress", text)
    script = read(folder / "autograded/5/tp/copie.ipynb")
    assert script.cells[index_of(script, "ax.plot")].outputs[0].text == "1\n"
    kept = folder / "depots/4/1/original/copie.py"
    assert kept.read_bytes() == students["4"][1]["copie.py"].encode()


def test_only_the_cores_that_the_process_may_use_count():
    code = "from hax606x.classroom.running import cores; print(cores())"
    core = str(min(os.sched_getaffinity(0)))
    command = ["taskset", "-c", core, MARKING / "python", "-c", code]
    assert subprocess.check_output(command) == b"1\n"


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
    mark(folder, "5", full | {"q2": 25})
    worksheet = worksheet_of(students, folder, grades={"4": "12,00", "99": "3,00"})
    printed = hax606x("notes", folder, worksheet, status=1)

    second = f"{20.25 - full['q4']:.2f}".replace(".", ",")
    assert grades(folder) == {"1": "20,00", "2": second, "3": "20,00"}
    unmarked = re.findall(r"n° (\d+)\) : PAS DE NOTE", printed)
    assert set(unmarked) == students.keys() - {"1", "2", "3"}
    assert "Ab Sent (n° 99) : pas de copie" in printed and "garde 12,00" in printed
    assert re.search(r"n° 5\).*dépassent leur maximum \(q2\)", printed)
    returned = pages(folder)
    assert returned.keys() == {"1", "2", "3"}
    assert returned["3"].h1.text.startswith(f"{students['3'][0]} : 20 / 20")
    assert "✓ logistic_grad" in returned["2"].text

    mark(folder, "1", {"q2": full["q2"] - 0.5})
    worksheet = worksheet_of(students, folder, header=ENGLISH, maximum="100.00")
    hax606x("notes", folder, worksheet, status=1)
    assert grades(folder)["1"] == "97.50"
    assert "19,5 / 20" in pages(folder)["1"].h1.text


def real_worksheet(name, folder, downloaded, *edits):
    """One that Moodle 5.0.2 wrote, downloaded that many seconds from now."""
    text = (ROOT / "tests/fixtures/moodle" / name).read_text("utf-8")
    for old, new in edits:
        text = re.sub(old, new, text)
    path = folder.with_name(name)
    path.write_text(text, "utf-8")
    os.utime(path, (time.time() + downloaded,) * 2)
    return path


def test_a_second_return_keeps_what_was_typed_in_moodle(tmp_path):
    names = {"3": "Éa DAa", "1": "Bb-Éb Bb Cc", "2": "Ab Cd", "4": "Ab Cd"}
    students = {n: (name, {"a.py": "pass"}) for n, name in names.items()}
    folder = tmp_path / "tp"
    hax606x("corriger", archive_of(students, tmp_path / "a.zip"), folder, "--tp")
    full = full_points(folder) | function_points(LAB)
    for student, lost in {"3": 0.5, "1": 2, "2": 0, "4": 2}.items():
        mark(folder, student, full | {"q4": full["q4"] - lost})
    first = real_worksheet("english.csv", folder, -3600)
    hax606x("notes", folder, first)
    assert grades(folder) == {"3": "19.50", "1": "18.00", "2": "20.00", "4": "18.00"}

    mark(folder, "3", {"q4": 0})
    for _ in range(2):
        printed = hax606x("notes", folder, first, status=1)
        assert re.findall(r"n° (\d)\) : sa note a changé", printed) == ["3"]

    # Meanwhile, 6,50 was typed for number 2, and number 4 was locked.
    mark(folder, "4", {"q2": 0})
    locked = "(Participant4.*)Oui", r"\1Non"
    second = real_worksheet("french-graded.csv", folder, 5, locked)
    printed = hax606x("notes", folder, second, status=1)
    assert grades(folder) == {"3": "18,00", "1": "18,00"}
    assert pages(folder).keys() == {"3", "1"} and "a changé depuis" not in printed
    assert re.search(r"n° 2\).*6,50, saisie dans Moodle", printed)
    assert re.search(r"n° 4\).*verrouillée", printed)


def test_a_groups_mark_reaches_each_member(tmp_path):
    names = {"20": "Binôme 1", "2": "TD A amp; B", "3": "Groupe 3"}
    files = {entry(name, number, "a.py"): "pass" for number, name in names.items()}
    files["Groupe par défaut_assignsubmission_file/a.py"] = "pass"
    folder = tmp_path / "tp"
    hax606x("corriger", write_archive(tmp_path / "a.zip", files), folder, "--tp")
    zeros = dict.fromkeys(full_points(folder) | function_points(LAB), 0)
    for group, points in {"20": 0.5, "2": 1, "3": 1.5, "0": 2}.items():
        mark(folder, group, zeros | {"q4": points})
    default = "Membre d’aucun.*travail.", "Groupe par défaut"
    worksheet = real_worksheet("groups.csv", folder, 0, default)

    printed = hax606x("notes", folder, worksheet, status=1)
    expected = ["0,50", "0,50", "1,00", "1,00", "1,50", "2,00"]
    assert grades(folder) == dict(zip(["20", "19", "24", "21", "23", "22"], expected))
    assert "sans groupe" in printed and pages(folder)["2"].h1.text.startswith(
        "TD A & B"
    )


def test_a_newer_archive_a_repair_then_an_older_archive(lab):
    students, folder = lab
    full = full_points(folder)
    mark(folder, "1", full)
    mark(folder, "10", full | dict.fromkeys(waiting(folder, "10") - {*full}, 0))
    older = archive_of({"10": students["10"]}, folder.with_name("older.zip"))
    second = rewritten(doubtful(), rmsprop=worked_source("rmsprop"))
    rewritten(second, logistic_loss=BLANK.format("logistic_loss"))
    next(c for c in second.cells if c.id == "q2-answer").source = "Elle converge."
    students["10"] = "Mm Nn", {"copie.ipynb": second}
    newer = archive_of(students, folder.with_name("newer.zip"), day=2)
    shutil.copy(
        folder / "depots/20/1/original/b.ipynb", folder / "depots/20/1/remplacement"
    )

    printed = hax606x("corriger", newer, folder, "--tp", status=1)
    assert "Copies à exécuter : 2 sur" in printed
    listed = re.search("Mm Nn.*à revoir : (.*)", printed)[1].split(", ")
    assert {*listed} == {"q2", "rmsprop (test réussi)", "q7", "logistic_loss"}
    assert not waiting(folder, "1") and waiting(folder, "20") == full.keys()
    assert waiting(folder, "10") == {"q2", "rmsprop", "q7", "logistic_loss"}
    assert boxes(folder, "10", "manual_score")["q2"] == full["q2"]
    assert "Elle conv" not in (folder / "depots/10/1/original/copie.ipynb").read_text()

    printed = hax606x("corriger", older, folder, "--tp", status=1)
    assert "Copies à exécuter : 0 sur" in printed
    assert re.search("Mm Nn.*plus récente", printed)
    assert re.search("Absents de cette archive.*Aa Bb", printed)
    hax606x("notes", folder, worksheet_of(students, folder), status=1)
    assert grades(folder) == {"1": "20,00"}


def test_a_repair_above_reopens_the_boxes_whose_runs_now_show(tmp_path):
    script = "x = {}\n# Question 2\nprint(x)\n# Question 3\nprint(1)"
    students, folder = {"1": ("Aa", {"a.py": script.format("y")})}, tmp_path / "tp"
    archive = archive_of(students, tmp_path / "a.zip")
    assert "« x = y » : NameError" in hax606x("corriger", archive, folder, "--tp")
    mark(folder, "1", dict.fromkeys(waiting(folder, "1"), 0))
    (folder / "depots/1/1/remplacement/a.py").write_text(script.format(1))
    hax606x("corriger", archive, folder, "--tp")
    assert waiting(folder, "1") == {"gradient_descent", "q2"}


def test_a_folder_marked_with_version_4_keeps_every_typed_mark_and_comment(tmp_path):
    shutil.unpack_archive(ROOT / "tests/fixtures/course-1.zip", tmp_path)
    folder = tmp_path / "tp"
    students = {"1": ("Aa Bb", {}), "2": ("Cc Dd", {}), "3": ("Ee Ff", {})}

    def typed():
        columns = "manual_score", "extra_credit"
        return comments(folder), [boxes(folder, s, c) for s in "123" for c in columns]

    before = typed()
    assert len(before[0]) == 3
    worksheet = worksheet_of(students, folder, grades={"1": "19,50", "2": "10,25"})
    hax606x("notes", folder, worksheet, status=1)
    assert grades(folder) == {"1": "19,50", "2": "10,25"}
    assert "Bien vu : x<y." in pages(folder)["1"].text

    hax606x("corriger", tmp_path / "depots.zip", folder, "--tp")
    assert typed() == before and not waiting(folder, "1")
    assert waiting(folder, "2") == {"rmsprop"}  # its 0 was the machine's
    assert not waiting(folder, "3") & {"q2", "beale"}
    mark(folder, "2", {"rmsprop": 0.5})
    worksheet = worksheet_of(students, folder, grades={"1": "19,50", "2": "10,25"})
    hax606x("notes", folder, worksheet, status=1)
    assert grades(folder) == {"1": "19,50", "2": "10,75"}


def test_a_script_runs_as_python_runs_it(tmp_path):
    imports = "import numpy as np\nimport matplotlib.pyplot as plt\n"
    beale, plot = worked_source("beale"), "\nplt.plot([1, 2])\nplt.show()\n"
    scripts = [
        f"#%%Début\n{imports}#%%Question 4 : en (3, 0.5)\n{beale}{plot}",
        f"{imports}# copy du sujet\n# !ls\n# %%time\n{beale}{plot}",
        f"import os\nos.chdir(os.path.dirname(__file__))\n{imports}{beale}{plot}",
        f"import matplotlib\nmatplotlib.use('TkAgg')\n{imports}{beale}{plot}",
        f"import argparse\nargparse.ArgumentParser().parse_args()\n"
        f"{imports}{beale}{plot}exit()",
        f"{imports}{beale}\nplt.plot([1])\n# %%\nassert plt.gca().lines{plot}",
        f"{imports}{beale}\nplt.plot([1])\n# %%\nassert not plt.gca().lines",
        f"%matplotlib qt\n{imports}{beale}{plot}",
    ]
    students = {str(n): ("Aa", {"l'an 2.py": s}) for n, s in enumerate(scripts, 1)}
    folder = tmp_path / "tp"
    archive = archive_of(students, tmp_path / "a.zip")
    assert "À voir" not in hax606x("corriger", archive, folder, "--tp")
    for student, script in zip(students, scripts):
        assert boxes(folder, student, "auto_score")["beale"] == 0.5
        cells = shown(folder, student).cells
        assert "image/png" in str(cells)
        lines = {line for cell in cells for line in cell.source.splitlines()}
        assert lines >= set(script.splitlines())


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
    assert waiting(folder, "1") == {"q4"}


def test_files_of_another_assignment_are_refused_and_change_nothing(lab, tmp_path):
    students, folder = lab
    before = {path: path.read_bytes() for path in folder.glob("depots/*/*.json")}
    renumbered = {f"10{number}": student for number, student in students.items()}
    labs = archive_of({"101": students["1"]}, tmp_path / "labs.zip")
    other = "Zz Aa", students["1"][1]
    strangers = archive_of({"101": other}, tmp_path / "strangers.zip")
    renamed = archive_of({"1": other, "2": students["2"]}, tmp_path / "renamed.zip")
    for arguments, cause in [
        (["corriger", labs, tmp_path / "new"], "ajoutez --tp"),
        (["corriger", labs, folder], "l'autre devoir"),
        (["corriger", labs, folder, "--tp"], "aucun de ces numéros"),
        (["corriger", strangers, folder, "--tp"], "aucun de ces numéros"),
        (["corriger", renamed, folder, "--tp"], "depots/1/fiche.json"),
        (["corriger", labs, tmp_path, "--tp"], "dossier neuf"),
        (["notes", folder, worksheet_of(renumbered, folder)], "autre devoir"),
    ]:
        assert cause in hax606x(*arguments, status=1)
    assert before == {p: p.read_bytes() for p in folder.glob("depots/*/*.json")}
    assert not (folder / "moodle").exists() and not (tmp_path / "new").exists()

    # What the message says to do when it is the same person.
    mark(folder, "1", full_points(folder))
    record = folder / "depots/1/fiche.json"
    record.write_text(record.read_text().replace("Aa Bb", "Zz Aa"))
    assert "1/1 Zz Aa" in hax606x("corriger", renamed, folder, "--tp", status=1)
    assert not waiting(folder, "1")


def test_changed_points_go_back_to_the_marker(tmp_path, clone, monkeypatch):
    monkeypatch.chdir(clone)  # its own hax606x/ comes first
    students, folder = {"1": ("Aa Bb", {"copie.ipynb": filled(LAB)})}, tmp_path / "tp"
    archive = archive_of(students, tmp_path / "a.zip")
    hax606x("corriger", archive, folder, "--tp")
    full = full_points(folder)
    mark(folder, "1", full)

    sheet = clone / "hax606x/exercises/lab.toml"
    sheet.write_text(sheet.read_text().replace('[0.25, "RMS', '[0.5, "RMS'))
    assert "20,25 points" in hax606x("corriger", archive, folder, "--tp", status=1)
    sheet.write_text(sheet.read_text().replace('[0.5, "la desc', '[0.25, "la desc'))
    worksheet = worksheet_of(students, folder)
    assert "suivent l'ancien" in hax606x("notes", folder, worksheet, status=1)
    assert "ont changé" in hax606x("corriger", archive, folder, "--tp")
    assert waiting(folder, "1") == {"q2", "q7"}
    assert full_points(folder) == full | {"q2": 0.75, "q7": 0.75}


def test_the_students_jupyterlab_has_no_nbgrader():
    jupyter = MARKING.parents[1] / "bin/jupyter"
    for listing in (["labextension", "list"], ["server", "extension", "list"]):
        shown = subprocess.check_output([jupyter, *listing], stderr=subprocess.STDOUT)
        assert b"jupyterlab" in shown and b"nbgrader" not in shown
