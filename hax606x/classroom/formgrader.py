"""`hax606x formgrader` : ouvre le Formgrader de nbgrader sur la liste des copies."""

import os
from argparse import Namespace
from pathlib import Path

from jupyter_server.serverapp import ServerApp
from nbgrader.server_extensions.formgrader.handlers import static_path
from tornado.web import RequestHandler
from traitlets.config import Config

from hax606x.classroom.course import NOTEBOOK, Course

# Formgrader cache les noms. Et un navigateur en anglais saute la virgule de « 0,25 » :
# la case recevrait 25, que Formgrader ramène à son maximum.
ADJUSTMENTS = """
$(() => {
  $("head").append("<style>.name-shown{display:inline}.name-hidden{display:none}</style>");
  $("#toggle_names").text("Hide All Names");
});
document.addEventListener("beforeinput", (event) => {
  if (event.target.type === "number" && event.data?.includes(",")) {
    event.preventDefault();
    document.execCommand("insertText", false, event.data.replaceAll(",", "."));
  }
});
"""


class Script(RequestHandler):
    """Le script que chargent toutes les pages de Formgrader, suivi du nôtre."""

    def get(self) -> None:
        self.set_header("Content-Type", "text/javascript")
        original = Path(static_path, "js/utils.js").read_text(encoding="utf-8")
        self.write(f"{original};{ADJUSTMENTS}")


def _load_jupyter_server_extension(server: ServerApp) -> None:
    """Chargée par ordre alphabétique, donc avant nbgrader, sa route l'emporte."""
    route = f"{server.base_url}formgrader/static/js/utils.js"
    server.web_app.add_handlers(".*$", [(route, Script)])


def main(args: Namespace) -> None:
    """Sert Formgrader jusqu'à Ctrl+C."""
    course = Course.find(args.dossier)
    os.chdir(course.root)
    ServerApp.launch_instance(
        argv=[],
        # Sinon, le cookie que pose Formgrader ne vaut que pour sa première page.
        config=Config(IdentityProvider={"cookie_options": {"path": "/"}}),
        root_dir=os.getcwd(),
        default_url=f"/formgrader/gradebook/{course.assignment}/{NOTEBOOK}",
        jpserver_extensions={__name__: True},
        open_browser=True,
        allow_root=True,  # dans un conteneur, root est le seul utilisateur
    )
