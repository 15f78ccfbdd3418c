"""L'outil commun aux tests, recopié avec eux dans l'édition à compléter."""

import contextlib
import inspect
import linecache
import re
import sys
import traceback
import warnings
from collections.abc import Callable, Sequence
from copy import deepcopy
from io import StringIO
from typing import Any, NoReturn

import numpy as np

CHECKS: dict[str, Callable] = {}  # le test de chaque fonction que demande le sujet
BONUSES: set[str] = set()
PASSED: dict[str, Callable] = {}
MAX_LINES = 200_000  # un appel qui en exécute plus est tenu pour sans fin
TRUNCATED = "ses résultats sont tronqués à des entiers ; pensez à dtype=float"
UNTRIMMED = (
    "elle s'arrête bien, mais renvoie aussi les lignes jamais remplies de son "
    "tableau ; coupez-le après le dernier itéré"
)
LISTS = " ; elle renvoie une liste : il faudra np.array(…) avant d'écrire [:, 0]"
# Ce qu'il faut dire à la place de certaines erreurs de Python.
ADVICE = {
    r"bitwise_xor|operand type.* for \^": "la puissance s'écrit **, et non ^",
    r"can be converted to Python scalars.*\b(cos|sin|exp|log|sqrt)\(": "math ne "
    "calcule que sur un nombre ; sur un tableau, prenez np.cos, np.exp, etc.",
    "Cannot cast ufunc": "un tableau d'entiers reçoit des flottants ; pensez à "
    "dtype=float",
    "can't multiply sequence|operand type.*'(tuple|list)'|'tuple' object.* assign": (
        "on ne calcule pas avec une liste ou un tuple ; faites-en un tableau, par "
        "np.array(…, dtype=float)"
    ),
}


class CheckFailed(AssertionError):
    """Un refus, que Jupyter affiche en une ligne."""

    def _render_traceback_(self) -> Sequence[str]:
        return [str(self)]


class FunctionCheck:
    """Appelle une fonction de l'étudiant, et compare ses résultats à des nombres."""

    def __init__(self, name: str, names: dict[str, Any]) -> None:
        self.name = name
        self.names = names
        self.last_call = ""
        self.context = ""  # ce qu'il faut savoir pour comprendre le dernier appel
        self.remark = ""  # ce qu'il faut ajouter à un ✓
        self.advice = dict(ADVICE)
        self.entered: set[str] = set()
        self.is_blank = False

    def run(self) -> None:
        """Fait le test en silence, et lève `CheckFailed` s'il échoue."""
        PASSED.pop(self.name, None)
        random_state = np.random.get_state()
        try:
            with (
                warnings.catch_warnings(),
                np.errstate(all="ignore"),
                contextlib.redirect_stdout(StringIO()),
                contextlib.redirect_stderr(StringIO()),
            ):
                warnings.simplefilter("ignore")
                CHECKS[self.name](self)
        except CheckFailed:
            raise
        except Exception as error:
            self.require(False, f"résultat inattendu, {self.describe(error)}")
        finally:
            np.random.set_state(random_state)
        PASSED[self.name] = self.names[self.name]

    def has_passed(self, name: str) -> bool:
        """Vrai d'une fonction qui a passé son test, et n'a pas été redéfinie depuis."""
        return name in PASSED and PASSED[name] is self.names.get(name)

    def refuse(self, reason: str) -> NoReturn:
        """Refuse la fonction, sans l'accuser si elle s'appuie sur une autre."""
        for other in CHECKS:
            is_used = other in self.entered and other != self.name
            if is_used and not self.has_passed(other):
                self.is_blank = False
                reason = f"elle appelle {other} ; exécutez d'abord le test de celle-ci."
                break
        raise CheckFailed(" ".join(f"✗ {self.name} : {reason}".split()))

    def require(self, condition: Any, reason: str) -> None:
        """Refuse le dernier appel, en le citant, si la condition est fausse."""
        if not condition:
            stop = "" if reason.endswith("?") else "."
            self.refuse(f"{reason}{stop} Appel : {self.last_call}{self.context}.")

    def call(self, *args: Any, **options: Any) -> Any:
        """Le résultat de la fonction, qui doit laisser ses arguments intacts."""
        function = self.names.get(self.name)
        if function is None:
            self.is_blank = True
            self.refuse("elle n'est pas définie ; exécutez la cellule du dessus.")
        if not callable(function):
            self.refuse("une variable a pris ce nom ; renommez-la, et relancez tout.")
        words = [self.show(arg) for arg in args]
        words += [f"{key}={self.show(value)}" for key, value in options.items()]
        self.last_call = f"{self.name}({', '.join(words)})"
        try:
            inspect.signature(function).bind(*args, **options)
        except TypeError:
            self.require(False, "ses paramètres ont changé ; gardez le def fourni")

        copies = [self.duplicate(arg) for arg in args]
        keywords = {key: self.duplicate(value) for key, value in options.items()}
        result = self.watch(lambda: function(*copies, **keywords))
        self.require(result is not None, "elle renvoie None ; un return manque-t-il ?")
        before = self.show([*args, *options.values()], limit=10_000)
        after = self.show([*copies, *keywords.values()], limit=10_000)
        self.require(before == after, "elle modifie sur place un argument ; copiez-le")
        return result

    def watch(self, action: Callable) -> Any:
        """Exécute `action`, en coupant une boucle sans fin et en résumant l'erreur."""
        lines = 0

        def follow(frame: Any, event: str, _: Any) -> Callable | None:
            nonlocal lines
            if frame.f_globals is not self.names:
                return None
            self.entered.add(frame.f_code.co_name)
            lines += 1
            if lines > MAX_LINES:
                raise TimeoutError
            return follow

        debugger = sys.gettrace()
        sys.settrace(follow)
        try:
            return action()
        except CheckFailed:
            raise
        except NotImplementedError:
            self.is_blank = True
            self.refuse("à compléter ; écrivez son corps à la place de la ligne raise.")
        except TimeoutError:
            self.require(False, "elle ne s'arrête pas ; une boucle est-elle sans fin ?")
        except Exception as error:
            self.require(False, self.describe(error))
        finally:
            sys.settrace(debugger)

    def describe(self, error: Exception) -> str:
        """Une erreur de Python, avec la ligne de l'étudiant qui en est la cause."""
        place = ""
        for frame, number in traceback.walk_tb(error.__traceback__):
            if frame.f_globals is not self.names:
                continue
            called = frame.f_code.co_name
            if called in CHECKS and called != self.name:  # elle a son propre test
                given = inspect.getargvalues(frame)
                words = [f"{a}={self.show(given.locals.get(a))}" for a in given.args]
                place += f", qui appelle {called}({', '.join(words)})"
                break
            line = linecache.getline(frame.f_code.co_filename, number).strip()
            place = f", à la ligne « {line} »"
        text = f"{type(error).__name__} ({str(error):.200}){place}"
        for pattern, advice in self.advice.items():
            if re.search(pattern, text, re.DOTALL):
                return advice + place
        if isinstance(error, NameError):
            text += " ; faute de frappe, ou cellule précédente à exécuter ?"
        return text

    def numbers(self, value: Any, what: str) -> np.ndarray:
        """`value` en tableau de flottants ; listes et tuples conviennent."""
        try:
            return np.array(value, dtype=float)
        except (TypeError, ValueError):
            found = self.show(value)
            self.require(False, f"{what} : il faut des nombres, et non {found}")
            raise

    def array(self, value: Any, what: str) -> Any:
        """`value`, qui doit se prêter aux calculs que la suite du sujet fera dessus."""
        self.require(
            not isinstance(value, list | tuple),
            f"{what} : il faut un tableau numpy, np.array(…), car la suite ne peut "
            "pas calculer avec une liste ou un tuple",
        )
        return value

    def sequences(self, result: Any, wanted: str) -> tuple[np.ndarray, np.ndarray]:
        """Les deux suites, de même longueur, que doit contenir `result`."""
        reason = f"il faut renvoyer deux suites, {wanted}, et non {self.show(result)}"
        self.require(np.iterable(result), reason)
        parts = [self.numbers(part, "chaque suite") for part in result]
        self.require(len(parts) == 2 and parts[0].ndim and parts[1].ndim, reason)
        if any(isinstance(part, list) for part in result):
            self.remark = LISTS
        first, second = parts
        self.require(
            len(first) == len(second),
            f"ses deux suites ont {len(first)} et {len(second)} termes, au lieu "
            "d'en avoir autant l'une que l'autre, départ compris",
        )
        return first, second

    def equal(
        self,
        what: str,
        value: Any,
        expected: Any,
        mistakes: dict | None = None,
        atol: float = 2e-6,
    ) -> None:
        """Compare à `expected`. `mistakes` associe un indice à un résultat faux."""
        found = self.numbers(value, what)
        expected = np.array(expected)
        if self.matches(found, expected, atol):
            return
        for hint, wrong in (mistakes or {}).items():
            self.require(not self.matches(found, wrong), hint)
        if found.ndim == expected.ndim > 0 and found.shape[1:] == expected.shape[1:]:
            self.require(
                len(found) == len(expected),
                f"{what} : attendu {len(expected)} termes, obtenu {len(found)}",
            )
        self.require(
            found.shape == expected.shape,
            f"{what} : attendu {self.form(expected)}, obtenu {self.form(found)}",
        )
        if expected.ndim == 2:
            rank = [*np.isclose(found, expected, atol=atol).all(axis=1)].index(False)
            what, found, expected = f"{what}, rang {rank}", found[rank], expected[rank]
        wanted, got = self.show(expected.tolist()), self.show(found.tolist())
        self.require(False, f"{what} : attendu {wanted}, obtenu {got}")

    @staticmethod
    def matches(found: Any, expected: Any, atol: float = 2e-6) -> bool:
        """Même forme et mêmes valeurs, par défaut à la sixième décimale près."""
        same_shape = np.shape(found) == np.shape(expected)
        return same_shape and np.allclose(found, expected, atol=atol)

    @staticmethod
    def form(array: np.ndarray) -> str:
        """La forme d'un tableau, en clair."""
        return f"un tableau de forme {array.shape}" if array.ndim else "un seul nombre"

    @staticmethod
    def duplicate(value: Any) -> Any:
        """Une copie d'un tableau ou d'une liste ; le reste est transmis tel quel."""
        is_data = isinstance(value, np.ndarray | list | tuple)
        return deepcopy(value) if is_data else value

    @classmethod
    def show(cls, value: Any, limit: int = 15) -> str:
        """Une valeur en peu de mots, avec au plus `limit` termes par suite."""
        if isinstance(value, np.ndarray) and value.size > limit:
            return f"<tableau de forme {value.shape}>"
        if isinstance(value, np.ndarray):
            return f"np.array({cls.show(value.tolist(), limit)})"
        if isinstance(value, tuple):
            terms = [cls.show(term, limit) for term in value[:limit]]
            return f"({', '.join(terms)}{',' * (len(terms) == 1)})"
        if isinstance(value, list):
            terms = [cls.show(term, limit) for term in value]
            if len(terms) > 3 and len({*terms}) == 1:
                return f"[{terms[0]}] * {len(terms)}"
            return f"[{', '.join(terms[:limit])}{', …' * (len(terms) > limit)}]"
        if isinstance(value, float):
            return str(float(f"{value:.7g}"))
        if isinstance(value, np.random.Generator):
            return "rng"
        return f"{getattr(value, '__name__', None) or repr(value):.80}".lstrip("_")


def check_function(name: str, names: dict[str, Any]) -> None:
    """Affiche ✓, ou lève `CheckFailed`. Un bonus non traité est passé."""
    test = FunctionCheck(name, names)
    try:
        test.run()
    except CheckFailed:
        if not (name in BONUSES and test.is_blank):
            raise
        # Sur la sortie d'erreur, pour qu'il ne passe pas pour réussi.
        print(f"{name} : bonus facultatif, non traité.", file=sys.stderr)
    else:
        print(f"✓ {name} : test réussi{test.remark}")


def check_progress(names: dict[str, Any]) -> None:
    """Refait tous les tests, et dit ce qui reste à faire. Ne lève jamais d'erreur."""
    if any(not str(names[key]).strip() for key in ("PRENOM", "NOM") if key in names):
        print(
            "✗ Commencez par écrire votre prénom et votre nom, tout en haut, dans la "
            "première cellule de code.\n"
        )
    to_write, to_mend = [], []
    for name in CHECKS:
        test = FunctionCheck(name, names)
        try:
            test.run()
        except CheckFailed:
            if not test.is_blank:
                to_mend.append(name)
            elif name not in BONUSES:
                to_write.append(name)
    if to_mend:
        print(f"Fonctions dont le test échoue : {', '.join(to_mend)}.")
    if to_write:
        print(f"Fonctions à écrire : {', '.join(to_write)}.")
    if not (to_mend or to_write):
        print("✓ Toutes les fonctions demandées passent leur test.")
    print("Ces tests ne jugent ni vos tracés ni vos réponses.")
