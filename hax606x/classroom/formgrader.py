"""`hax606x formgrader` : ouvre le Formgrader de nbgrader sur la liste des copies."""

import os
from argparse import Namespace
from pathlib import Path

from jupyter_server.serverapp import ServerApp
from nbgrader.server_extensions.formgrader.handlers import static_path
from tornado.web import RedirectHandler, RequestHandler
from traitlets.config import Config

from hax606x.classroom.course import NOTEBOOK, Course
from hax606x.classroom.display import HARMLESS

# Ces pages affichent un total qui n'est pas la note, ou défont ce qu'a fait `corriger`.
OTHER_PAGES = r"formgrader(?:/manage_.*|/gradebook(?:/[^/]+)?)?/?"


class Script(RequestHandler):
    """Le script que chargent toutes les pages de Formgrader, suivi du nôtre."""

    def get(self) -> None:
        self.set_header("Content-Type", "text/javascript; charset=utf-8")
        scripts = Path(static_path, "js/utils.js"), Path(__file__).with_suffix(".js")
        self.write(b";\n".join(path.read_bytes() for path in scripts))


def _load_jupyter_server_extension(server: ServerApp) -> None:
    """Chargée par ordre alphabétique, donc avant nbgrader, ses routes l'emportent."""
    to_list = {"url": server.default_url, "permanent": False}
    routes = [
        (f"{server.base_url}formgrader/static/js/utils.js", Script),
        (server.base_url + OTHER_PAGES, RedirectHandler, to_list),
    ]
    server.web_app.add_handlers(".*$", routes)


def main(args: Namespace) -> None:
    """Sert Formgrader jusqu'à Ctrl+C."""
    course = Course.find(args.dossier)
    os.chdir(course.root)
    config = Config(HARMLESS)
    # Sinon, le cookie que pose Formgrader ne vaut que pour sa première page.
    config.IdentityProvider.cookie_options = {"path": "/"}
    ServerApp.launch_instance(
        argv=[],
        config=config,
        root_dir=os.getcwd(),
        default_url=f"/formgrader/gradebook/{course.assignment}/{NOTEBOOK}",
        jpserver_extensions={__name__: True},
        open_browser=True,
        allow_root=True,  # dans un conteneur, root est le seul utilisateur
    )
