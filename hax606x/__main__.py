"""La ligne de commande. Chaque commande est le `main` du module de son nom."""

import argparse
import io
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

FOR_OTHERS = "Utilisez celui de .venv."
FOR_MARKING = (
    "Lancez « make correction », puis « . .venv/correction/bin/activate ». Sans make, "
    "installez le projet avec son option : « pip install '.[correction]' »."
)


def parser() -> argparse.ArgumentParser:
    """Les commandes et leurs arguments."""
    top = argparse.ArgumentParser("hax606x", description="Outils des TP de HAX606X.")
    commands = top.add_subparsers(title="commandes", required=True)

    def command(module: str, purpose: str) -> Callable:
        name = module.rpartition(".")[2]
        added = commands.add_parser(name, help=purpose, description=purpose)
        added.set_defaults(module=f"hax606x.{module}")
        return added.add_argument

    rendu = command(
        "notebooks.rendu",
        "Écrit l'examen à déposer sur Moodle. Enregistrez-le d'abord (Ctrl+S).",
    )
    rendu("noms", nargs="*", metavar='"Prénom" "Nom"', help="chacun entre guillemets")
    rendu("--notebook", type=Path, help="le fichier à rendre, s'il y en a plusieurs")
    rendu("--output-dir", type=Path, default="rendu", help="par défaut, rendu/")
    rendu("--force", action="store_true", help="met de côté la copie précédente")
    init = command("init", "Copie les notebooks dans un dossier, sans rien écraser.")
    init("dossier", type=Path)
    init("--exercices", action="store_true", help="les notebooks à compléter")
    html = command("notebooks.html", "Écrit une page à lire par notebook.")
    html("notebooks", nargs="*", type=Path, help="par défaut, ceux de ce dossier")
    html("--output-dir", type=Path, default="lecture", help="par défaut, lecture/")
    sync = command("notebooks.sync", "Recopie les définitions dans les notebooks.")
    sync("--execute", action="store_true", help="réexécute les deux notebooks")
    corriger = command("classroom.corriger", "Exécute les copies d'une classe.")
    corriger("archive", type=Path, help="l'archive .zip des dépôts de Moodle")
    corriger("dossier", type=Path, help="à créer ou à mettre à jour, un par devoir")
    corriger("--tp", action="store_true", help="le TP, et non le contrôle")
    formgrader = command("classroom.formgrader", "Ouvre les copies pour les noter.")
    formgrader("dossier", type=Path, help="celui de « corriger »")
    notes = command("classroom.notes", "Écrit les notes et les retours pour Moodle.")
    notes("dossier", type=Path, help="celui de « corriger »")
    notes("feuille", type=Path, help="le fichier d'évaluation .csv de Moodle")
    return top


def main() -> None:
    """Lit les arguments, lance la commande et résume toute erreur en une phrase."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # une console cp1252 n'a pas γ
    # Facultatif pour jsonschema, inutile à nbformat, il met une seconde à se charger.
    sys.modules["rfc3987_syntax"] = None  # type: ignore[assignment]
    args = parser().parse_args()
    try:
        import_module(args.module).main(args)
    except (ValueError, OSError, SyntaxError) as error:
        sys.exit(f"Erreur : {error}")
    except ModuleNotFoundError as error:
        remedy = FOR_MARKING if ".classroom." in args.module else FOR_OTHERS
        sys.exit(f"Erreur : ce Python n'a pas {error.name}. {remedy}")
    except (KeyboardInterrupt, EOFError):
        sys.exit("Interrompu.")


if __name__ == "__main__":
    main()
