"""La ligne de commande. Chaque commande n'importe que ce qu'il lui faut."""

import argparse
import io
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def say(line: str) -> None:
    """Affiche aussitôt une ligne d'avancement."""
    print(f"  {line}", flush=True)


def report(title: str, problems: list[str]) -> None:
    """S'il y a des problèmes, les liste tous et termine en échec."""
    if problems:
        sys.exit("\n  ".join([title, *problems]))


def run_rendu(args: argparse.Namespace) -> None:
    """Écrit le fichier à déposer sur Moodle, à partir de votre notebook d'examen."""
    from hax606x.notebooks import copies, files, handin, identity, portable

    if args.suite:
        raise ValueError('un nom de plusieurs mots va entre guillemets : "Aa" "de Bb"')
    target = args.output_dir / identity.file_name(args.prenom, args.nom)
    source = args.notebook or copies.find_exam(Path(), target)
    print(f"Fichier lu, tel qu'enregistré : {source}")
    notebook = portable.clean_copy(files.read(source))
    identity.check_file_name(source, args.prenom, args.nom)
    old_seed, seed = identity.sign(notebook, args.prenom, args.nom)
    if target.exists() and target.samefile(source):
        raise ValueError(f"le rendu remplacerait {source} : changez de --output-dir")
    if target.exists() and not args.force:
        raise ValueError(f"{target} existe : avec --force, il sera mis de côté")
    problems = handin.prepare(notebook, source.parent, say)
    if earlier := handin.save(notebook, target):
        print(f"La copie précédente, avec vos retouches éventuelles : {earlier}")
    if seed != old_seed:
        print(f"Votre nom change la graine, de {old_seed} à {seed} :", end=" ")
        print("relisez dans la copie les réponses qui en dépendent.")
    print(f"À déposer sur Moodle : {target}", flush=True)
    report("La copie est écrite, mais il reste à corriger :", problems)


def run_init(args: argparse.Namespace) -> None:
    """Copie les notebooks et leurs données dans un dossier, sans rien écraser."""
    from hax606x.notebooks.course import lay_out

    for line in lay_out(args.dossier, args.exercices):
        say(line)


def run_html(args: argparse.Namespace) -> None:
    """Écrit une page à lire ou à imprimer pour chaque notebook."""
    from hax606x.notebooks.pages import write_page

    sources = args.notebooks or sorted(Path().glob("[!.]*.ipynb"))
    if not sources:
        raise ValueError("aucun notebook dans ce dossier")
    if len({source.stem.lower() for source in sources}) < len(sources):
        raise ValueError("deux notebooks ont le même nom : à chacun son --output-dir")

    def export(source: Path) -> list[str]:
        target = args.output_dir / f"{source.stem}.html"
        try:
            problems = write_page(source, target)
            say(f"À lire : {target}")
        except (ValueError, OSError) as error:
            problems = [f"pas de page : {error}"]
        return [f"{source}, {problem}" for problem in problems]

    print("Exécution de", ", ".join(map(str, sources)), flush=True)
    with ThreadPoolExecutor(2) as pool:
        problems = sum(pool.map(export, sources), [])
    print("Les formules s'affichent dans un navigateur relié à internet.")
    print(
        "Dans JupyterLab, cliquez sur « Trust HTML », en haut de la page.", flush=True
    )
    report("Il reste à corriger :", problems)


def run_sync(args: argparse.Namespace) -> None:
    """Recopie dans les notebooks les définitions de helpers.py et de hax606x/."""
    from hax606x.notebooks.execution import execute
    from hax606x.notebooks.files import EXAM, LAB, read, write
    from hax606x.notebooks.sync import sync

    if not (Path("helpers.py").is_file() and Path("hax606x").is_dir()):
        raise ValueError("sync se lance à la racine d'un clone du projet")
    notebooks = {name: read(Path(name)) for name in (EXAM, LAB)}
    changes = {name: sync(notebook, Path()) for name, notebook in notebooks.items()}
    if args.execute:
        for notebook in notebooks.values():
            execute(notebook, Path(), say)
    for name, notebook in notebooks.items():
        if changes[name] or args.execute:
            write(notebook, Path(name))
        print(f"{name} : {changes[name]} cellule(s) mise(s) à jour")


def parser() -> argparse.ArgumentParser:
    """Les commandes et leurs arguments."""
    top = argparse.ArgumentParser("hax606x", description="Outils des TP de HAX606X.")
    commands = top.add_subparsers(title="commandes", required=True)

    def command(name: str, run: Callable) -> Callable:
        added = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
        added.set_defaults(run=run)
        return added.add_argument

    rendu = command("rendu", run_rendu)
    rendu("prenom", help="entre guillemets s'il a une espace ou une apostrophe")
    rendu("nom", help="de même")
    rendu("suite", nargs="*", help=argparse.SUPPRESS)
    rendu("--notebook", type=Path, help="le fichier à rendre, s'il y en a plusieurs")
    rendu("--output-dir", type=Path, default="rendu", help="par défaut, rendu/")
    rendu("--force", action="store_true", help="met de côté la copie précédente")
    init = command("init", run_init)
    init("dossier", type=Path)
    init("--exercices", action="store_true", help="les notebooks à compléter")
    html = command("html", run_html)
    html("notebooks", nargs="*", type=Path, help="par défaut, ceux de ce dossier")
    html("--output-dir", type=Path, default="lecture", help="par défaut, lecture/")
    sync = command("sync", run_sync)
    sync("--execute", action="store_true", help="réexécute les deux notebooks")
    return top


def main() -> None:
    """Lit les arguments, lance la commande et résume toute erreur en une phrase."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # une console cp1252 n'a pas γ
    # Facultatif pour jsonschema, inutile à nbformat, il met une seconde à se charger.
    sys.modules["rfc3987_syntax"] = None  # type: ignore[assignment]
    args = parser().parse_args()
    try:
        args.run(args)
    except (ValueError, OSError, SyntaxError) as error:
        sys.exit(f"Erreur : {error}")
    except ModuleNotFoundError as error:
        sys.exit(f"Erreur : ce Python n'a pas {error.name}. Utilisez celui de .venv.")
    except KeyboardInterrupt:
        sys.exit("Interrompu.")


if __name__ == "__main__":
    main()
