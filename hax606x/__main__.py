"""La ligne de commande. Chaque commande n'importe que ce qu'il lui faut, pour démarrer vite."""

import argparse
import io
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def say(line: str) -> None:
    """Affiche aussitôt une ligne d'avancement."""
    print(f"  {line}", flush=True)


def run_rendu(args: argparse.Namespace) -> None:
    """Écrit le fichier à déposer sur Moodle, à partir du notebook d'examen de ce dossier."""
    from hax606x.notebooks.copies import find_exam
    from hax606x.notebooks.handin import hand_in
    from hax606x.notebooks.identity import file_name

    if args.suite:
        raise ValueError('mettez entre guillemets un nom de plusieurs mots : rendu "Aa" "de Bb"')
    target = args.output_dir / file_name(args.prenom, args.nom)
    source, others = (args.notebook, []) if args.notebook else find_exam(Path(), target)
    print(f"Fichier lu, tel qu'enregistré : {source}")
    for other in others:
        print(f"Autre version, non lue (voir --notebook) : {other}")
    hand_in(source, args.prenom, args.nom, args.output_dir, args.force, say)
    print(f"À déposer sur Moodle : {target}")


def run_init(args: argparse.Namespace) -> None:
    """Copie les notebooks, helpers.py et les données dans un dossier, sans rien écraser."""
    from hax606x.notebooks.course import lay_out

    for line in lay_out(args.dossier, args.exercices):
        say(line)


def run_html(args: argparse.Namespace) -> None:
    """Écrit une copie à lire ou à imprimer de chaque notebook, sans les tracés ni les tests."""
    from hax606x.notebooks.html import write_html

    sources = args.notebooks or sorted(Path().glob("*.ipynb"))
    if not sources:
        raise ValueError("aucun notebook dans ce dossier")
    print("Exécution de", ", ".join(map(str, sources)), flush=True)
    with ThreadPoolExecutor(2) as pool:  # chaque notebook tourne dans son propre noyau
        pages = [pool.submit(write_html, source, args.output_dir) for source in sources]
        for page in pages:
            print(f"À lire : {page.result()}")


def run_sync(args: argparse.Namespace) -> None:
    """Recopie dans les notebooks les définitions de helpers.py et de hax606x/."""
    from hax606x.notebooks.execution import execute, refuse_outdated_text
    from hax606x.notebooks.files import EXAM, LAB, fingerprint, read, write
    from hax606x.notebooks.sync import sync

    if not (Path("helpers.py").is_file() and Path("hax606x").is_dir()):
        raise ValueError("sync se lance dans un clone du projet, à côté de helpers.py et hax606x/")
    notebooks = {Path(name): read(Path(name)) for name in (EXAM, LAB)}
    changes = {path: sync(notebook, Path()) for path, notebook in notebooks.items()}
    for path, notebook in notebooks.items():
        print(f"{path} : {changes[path]} cellule(s) mise(s) à jour")
        if args.execute:
            if execute(notebook, Path(), say):
                raise ValueError(f"{path} a encore des fonctions à compléter")
            refuse_outdated_text(notebook)
        if args.release and path.name == EXAM:
            notebook.metadata["as_shipped"] = fingerprint(notebook)
        if changes[path] or args.execute or args.release:
            write(notebook, path)


def parser() -> argparse.ArgumentParser:
    """Les commandes et leurs arguments."""
    main_parser = argparse.ArgumentParser(prog="hax606x", description="Outils des TP de HAX606X.")
    commands = main_parser.add_subparsers(title="commandes", required=True)

    def add(name: str, run: object) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
        command.set_defaults(run=run)
        return command

    rendu = add("rendu", run_rendu)
    rendu.add_argument("prenom", help="entre guillemets s'il a une espace ou une apostrophe")
    rendu.add_argument("nom", help="de même")
    rendu.add_argument("suite", nargs="*", help=argparse.SUPPRESS)
    rendu.add_argument("--notebook", type=Path, help="le fichier à rendre, s'il y en a plusieurs")
    rendu.add_argument("--output-dir", type=Path, default="rendu", help="par défaut, rendu/")
    rendu.add_argument("--force", action="store_true", help="remplace un rendu existant")
    init = add("init", run_init)
    init.add_argument("dossier", type=Path)
    init.add_argument("--exercices", action="store_true", help="les notebooks à compléter")
    html = add("html", run_html)
    html.add_argument("notebooks", nargs="*", type=Path, help="par défaut, ceux de ce dossier")
    html.add_argument("--output-dir", type=Path, default="lecture", help="par défaut, lecture/")
    sync = add("sync", run_sync)
    sync.add_argument("--execute", action="store_true", help="réexécute ensuite les deux notebooks")
    sync.add_argument("--release", action="store_true", help="fait de l'examen le modèle distribué")
    return main_parser


def main() -> None:
    """Lit les arguments, lance la commande et résume toute erreur en une phrase."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # une console cp1252 ne connaît pas γ
    args = parser().parse_args()
    try:
        args.run(args)
    except (ValueError, OSError, SyntaxError) as error:
        sys.exit(f"Erreur : {error}")
    except ModuleNotFoundError as error:
        sys.exit(f"Erreur : ce Python n'a pas {error.name}. Utilisez celui du dossier .venv.")
    except KeyboardInterrupt:
        sys.exit("Interrompu.")


if __name__ == "__main__":
    main()
