"""La ligne de commande : `rendu`, `init` et `sync`."""

import argparse
import shutil
import sys
from pathlib import Path

from hax606x.handin import hand_in
from hax606x.notebooks import EXAM, LAB, execute, read, write
from hax606x.sync import sync

COURSE_FILES = [
    EXAM, LAB, "helpers.py", "requirements.txt",
    "data/README.md", "data/notes.csv", "data/sonar.csv",
]  # fmt: skip


def progress(question: str) -> None:
    """Annonce la question en cours d'exécution."""
    print(f"  {question}", flush=True)


def run_rendu(args: argparse.Namespace) -> None:
    """Écrit le fichier à déposer sur Moodle, à partir du notebook d'examen de ce dossier."""
    notebook = read(Path(EXAM))
    target = hand_in(notebook, args.prenom, args.nom, args.output_dir, args.force, progress)
    print(f"À déposer sur Moodle : {target}")


def run_init(args: argparse.Namespace) -> None:
    """Copie les notebooks, helpers.py et les données dans un dossier, sans rien écraser."""
    package = Path(__file__).parent
    origin = package / "course-files" if (package / "course-files").is_dir() else package.parent
    for name in COURSE_FILES:
        target = args.dossier / name
        if target.exists() or target.is_symlink():
            print(f"  déjà là, conservé : {target}")
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(origin / name, target)
            print(f"  créé : {target}")


def run_sync(args: argparse.Namespace) -> None:
    """Recopie dans le notebook d'examen les définitions de helpers.py et de figures.py."""
    exam = read(Path(EXAM))
    if changed := sync(exam, Path.cwd()):
        write(exam, Path(EXAM))
    print(f"Cellules mises à jour : {changed}")
    for name in (EXAM, LAB) if args.execute else ():
        print(name)
        notebook = read(Path(name))
        execute(notebook, Path.cwd(), progress)
        write(notebook, Path(name))


def main() -> None:
    """Lit les arguments, lance la commande et résume toute erreur en une ligne."""
    parser = argparse.ArgumentParser(prog="hax606x", description="Outils des TP de HAX606X.")
    commands = parser.add_subparsers(title="commandes", required=True)

    def add(name: str, run: object) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
        command.set_defaults(run=run)
        return command

    rendu = add("rendu", run_rendu)
    rendu.add_argument("prenom", help="entre guillemets s'il contient une espace")
    rendu.add_argument("nom", help="de même")
    rendu.add_argument("--output-dir", type=Path, default="rendu", help="par défaut, rendu/")
    rendu.add_argument("--force", action="store_true", help="remplace un rendu existant")
    add("init", run_init).add_argument("dossier", type=Path)
    add("sync", run_sync).add_argument(
        "--execute", action="store_true", help="réexécute ensuite les deux notebooks"
    )
    args = parser.parse_args()
    try:
        args.run(args)
    except (ValueError, OSError, SyntaxError) as error:
        sys.exit(f"Erreur : {error}")
    except KeyboardInterrupt:
        sys.exit("Interrompu.")


if __name__ == "__main__":
    main()
