"""Le dossier de correction : celui de nbgrader, et les dépôts tels que reçus."""

import json
from dataclasses import asdict, dataclass, field
from hashlib import sha256
from pathlib import Path

from hax606x.classroom.archive import Deposit
from hax606x.notebooks.files import EXAM, LAB, whole

ASSIGNMENTS = {"controle": EXAM, "tp": LAB}
NOTEBOOK = "copie"


def files_below(folder: Path) -> list[Path]:
    """Les fichiers d'un dossier, sauf ceux qu'y cachent les systèmes et éditeurs."""
    paths = filter(Path.is_file, sorted(folder.rglob("*")))
    return [p for p in paths if "/." not in f"/{p.relative_to(folder).as_posix()}"]


def fingerprint(paths: list[Path], *texts: str) -> str:
    """Une empreinte du contenu de ces fichiers, et de ces textes."""
    parts = [*(sha256(path.read_bytes()).hexdigest() for path in paths), *texts]
    return sha256(repr(parts).encode()).hexdigest()


@dataclass
class Course:
    """Un dossier de nbgrader, qui ne contient qu'un devoir."""

    root: Path
    assignment: str

    @classmethod
    def find(cls, root: Path) -> "Course":
        """Le dossier qu'a créé `corriger`."""
        for assignment in ASSIGNMENTS:
            if (root / "source" / assignment).is_dir() and (root / "depots").is_dir():
                return cls(root, assignment)
        raise ValueError(f"{root} n'est pas un dossier créé par « hax606x corriger »")

    @property
    def source(self) -> Path:
        """Le dossier du barème, des tests et des données."""
        return self.root / "source" / self.assignment

    def notebook(self, stage: str, number: str) -> Path:
        """Une copie dans `submitted`, ou dans `autograded`."""
        return self.root / stage / number / self.assignment / f"{NOTEBOOK}.ipynb"

    def copies(self) -> list["Copy"]:
        """Toutes les copies reçues, par nom."""
        records = self.root.glob("depots/*/fiche.json")
        copies = [Copy(self, **json.loads(path.read_bytes())) for path in records]
        return sorted(copies, key=str)


@dataclass
class Copy:
    """La fiche d'un étudiant. Chaque version de son dépôt a son dossier."""

    course: Course
    id: str
    name: str
    date: list[int] = field(default_factory=list)
    versions: list[str] = field(default_factory=list)
    file_names: list[str] = field(default_factory=list)
    refusal: str = ""  # pourquoi la dernière version n'a pas été extraite
    # Écrits une fois l'exécution finie, pour qu'une interruption ne trompe personne :
    last_work: str = ""
    last_run: str = ""
    last_boxes: dict[str, str] = field(default_factory=dict)  # le travail sous chacune

    def __str__(self) -> str:
        return f"{self.name} (n° {self.id})"

    @property
    def folder(self) -> Path:
        """Le dossier de la dernière version."""
        return self.course.root / "depots" / self.id / str(len(self.versions))

    @property
    def record(self) -> Path:
        """Le fichier de la fiche."""
        return self.folder.with_name("fiche.json")

    @property
    def place(self) -> tuple[str, str, str]:
        """Ce qui désigne la copie dans la base de nbgrader."""
        return NOTEBOOK, self.course.assignment, self.id

    def save(self) -> None:
        """Écrit la fiche."""
        record = asdict(self)
        del record["course"]
        with whole(self.record) as draft:
            draft.write_text(json.dumps(record, indent=1, ensure_ascii=False), "utf-8")

    def is_newer_than(self, deposit: Deposit) -> bool:
        """Vrai si ce dépôt a déjà été remplacé : il vient d'une ancienne archive."""
        if deposit.version in self.versions[-1:]:
            return False
        if deposit.date == self.date:
            return deposit.version in self.versions
        return deposit.date < self.date

    def receive(self, deposit: Deposit) -> None:
        """Garde un dépôt s'il est nouveau, à côté des précédents."""
        self.name = deposit.name
        self.date = max(self.date, deposit.date)
        if deposit.version not in self.versions[-1:]:
            self.versions.append(deposit.version)
            self.file_names = [Path(name).name for name in deposit.entries]
        self.refusal = ""
        (self.folder / "remplacement").mkdir(parents=True, exist_ok=True)
        try:
            self.extract(deposit)
        except ValueError as error:
            self.refusal = str(error)
        self.save()

    def extract(self, deposit: Deposit) -> None:
        """Écrit les fichiers d'un dépôt, s'ils n'y sont pas déjà."""
        original = self.folder / "original"
        if original.exists():
            return
        with whole(original) as draft:
            for name, content in deposit.files().items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_bytes(content)

    def file(self) -> Path:
        """Le fichier à corriger : celui du correcteur, sinon celui de l'étudiant."""
        files = files_below(self.folder / "remplacement")
        if self.refusal and not files:
            raise ValueError(self.refusal)
        files = files or files_below(self.folder / "original")
        programs = [path for path in files if path.suffix.lower() in (".ipynb", ".py")]
        candidates = programs or files
        if len(candidates) != 1:
            names = ", ".join(path.name for path in candidates)
            raise ValueError(f"il faut un fichier, et non {len(candidates)} ({names})")
        return candidates[0]

    def work(self) -> str:
        """Une empreinte de ce que lit le correcteur."""
        return fingerprint([self.file()], self.versions[-1])

    def inputs(self) -> str:
        """Une empreinte de tout ce dont dépend l'exécution."""
        return fingerprint(files_below(self.course.source), self.work(), self.name)

    def is_run(self) -> bool:
        """Vrai si Formgrader montre cette version-ci, avec ce barème-ci."""
        is_shown = self.course.notebook("autograded", self.id).exists()
        return self.last_run == self.inputs() and is_shown
