"""`hax606x formgrader` : ouvre le Formgrader de nbgrader sur la liste des copies."""

import os
from argparse import Namespace
from pathlib import Path

from jupyter_server.serverapp import ServerApp
from nbgrader.server_extensions.formgrader.handlers import static_path
from tornado.web import RequestHandler
from traitlets.config import Config

from hax606x.classroom.course import NOTEBOOK, Course

# Formgrader cache les noms, et se tait quand un enregistrement échoue. Ses champs
# numériques changent sous la molette ou la touche ↓, et lisent 25 dans « 0,25 » : on en
# fait des champs de texte, qui refusent ce qui n'est pas un nombre du barème.
ADJUSTMENTS = r"""
$(() => {
  $("head").append("<style>.name-shown{display:inline}.name-hidden{display:none}</style>");
  $("#toggle_names").text("Hide All Names");
  $("input.score, input.extra-credit").attr("type", "text");
});
$(document).ajaxError((event, response, request) => {
  if (request.type === "PUT") {
    alert("Votre dernière saisie N'EST PAS enregistrée. Relancez " +
      "« hax606x formgrader », puis rechargez cette page.");
  }
});
if (window.GradeUI) {
  const save = GradeUI.prototype.save;
  GradeUI.prototype.save = function () {
    const fields = [this.$score, this.$extra_credit];
    fields.forEach((field) => field.val(field.val().trim().replace(",", ".")));
    const areNumbers = fields.every((field) => /^(\d*\.?\d+)?$/.test(field.val()));
    const maximum = this.model.get("max_score");
    if (areNumbers && this.$score.val() <= maximum) return save.call(this);
    this.render();
    alert(`Saisie ignorée : tapez un nombre de 0 à ${maximum}, comme 0,25.`);
  };
}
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
