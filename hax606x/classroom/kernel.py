"""Ce qui s'exécute dans le noyau d'une copie, où il est recopié en marking.py."""

import os
import sys
from contextlib import suppress
from typing import Any

import matplotlib.pyplot as plt
from checks import _checks as toolkit  # le fichier voisin
from IPython.core.getipython import get_ipython
from IPython.display import publish_display_data
from matplotlib_inline import backend_inline

MAX_BYTES = 3 * 10**9  # le corrigé de l'examen tient dans 2 Go, torch compris
SHELL: Any = get_ipython()


def set_up() -> None:
    """Borne la mémoire, et garde dans la page les figures faites pour un écran."""
    with suppress(ImportError, ValueError):  # Windows et macOS ne le permettent pas
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MAX_BYTES, MAX_BYTES))
    sys.modules["helpers"] = None  # type: ignore[assignment]  # ce sont nos solutions
    SHELL.user_ns.update(exit=sys.exit, quit=sys.exit)  # ceux d'IPython l'arrêteraient
    SHELL.run_line_magic("matplotlib", "inline")
    SHELL.register_magic_function(lambda line: None, magic_name="matplotlib")
    vars(plt)["switch_backend"] = lambda name: None


def as_script(name: str, calls_show: bool) -> None:
    """Imite `python name`, où une figure reste ouverte jusqu'à `show`."""
    SHELL.user_ns["__file__"] = os.path.abspath(name)
    sys.argv = [name]
    if calls_show:  # sinon python ne montrerait rien : chaque cellule a ses figures
        backend_inline.InlineBackend.instance().close_figures = False
        plt.show = lambda *_, **__: backend_inline.show(close=True)


def verdict(name: str, names: dict[str, Any]) -> None:
    """Affiche ce que dit le test d'une fonction, et y joint s'il est réussi."""
    try:
        toolkit["FunctionCheck"](name, names).run()
        text, passed = f"✓ {name} : test réussi", True
    except toolkit["CheckFailed"] as refusal:
        text, passed = str(refusal), False
    publish_display_data({"text/plain": text}, metadata={"passed": passed})
