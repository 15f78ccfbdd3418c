"""L'outil commun aux tests. Exécutez cette cellule ; inutile de la lire."""

import builtins
import contextlib
import inspect
import linecache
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


class CheckFailed(AssertionError):
    """Un refus, que Jupyter affiche en une ligne."""

    def _render_traceback_(self) -> Sequence[str]:
        return [str(self)]


class FunctionCheck:
    """Appelle une fonction de l'étudiant, et compare ses résultats à des nombres."""

    passed: dict[str, Callable] = {}
    max_lines = 200_000  # un appel qui en exécute plus est tenu pour sans fin

    def __init__(self, name: str, names: dict[str, Any]) -> None:
        self.name = name
        self.names = names
        self.last_call = ""
        self.context = ""
        self.entered: set[str] = set()
        self.is_blank = False

    def run(self, check: Callable, bonus: bool = False) -> None:
        """Affiche ✓, ou lève `CheckFailed`. Un bonus non traité est passé."""
        self.passed.pop(self.name, None)
        random_state = np.random.get_state()
        try:
            # Un avertissement affiché ferait perdre les points du test.
            with (
                warnings.catch_warnings(),
                np.errstate(all="ignore"),
                contextlib.redirect_stdout(StringIO()),
                contextlib.redirect_stderr(StringIO()),
            ):
                warnings.simplefilter("ignore")
                check(self)
        except CheckFailed:
            if not (bonus and self.is_blank):
                raise
            # Sur la sortie d'erreur, pour que nbgrader n'en donne pas les points.
            print(f"{self.name} : bonus facultatif, non traité.", file=sys.stderr)
        except Exception as error:
            self.require(False, f"résultat inattendu, {self.describe(error)}")
        else:
            self.passed[self.name] = self.names[self.name]
            print(f"✓ {self.name} : test réussi")
        finally:
            np.random.set_state(random_state)

    def refuse(self, reason: str) -> NoReturn:
        """Refuse la fonction, sans l'accuser si elle s'appuie sur une autre."""
        for other in CHECKS:
            is_used = other in self.entered and other != self.name
            if is_used and self.passed.get(other) is not self.names.get(other):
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
            if lines > self.max_lines:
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
        """Une erreur de Python, avec la ligne de l'étudiant où elle s'est produite."""
        text = f"{type(error).__name__} ({str(error):.200})"
        frames = [*traceback.walk_tb(error.__traceback__)]
        for frame, number in frames[::-1]:
            if frame.f_code.co_name in CHECKS:
                line = linecache.getline(frame.f_code.co_filename, number).strip()
                text += f" à la ligne « {line} »"
                break
        if isinstance(error, NameError):
            text += " ; faute de frappe, ou cellule précédente à exécuter ?"
        return text

    def numbers(self, value: Any, what: str) -> np.ndarray:
        """`value` en tableau de flottants ; listes et tuples conviennent."""
        try:
            return np.array(value, dtype=float)
        except (TypeError, ValueError, RuntimeError):
            found = self.show(value)
            self.require(False, f"{what} : il faut des nombres, et non {found}")
            raise

    def sequences(self, result: Any, wanted: str) -> tuple[np.ndarray, np.ndarray]:
        """Les deux suites, de même longueur, que doit contenir `result`."""
        reason = f"il faut renvoyer deux suites, {wanted}, et non {self.show(result)}"
        self.require(np.iterable(result), reason)
        parts = [self.numbers(part, "chaque suite") for part in result]
        self.require(len(parts) == 2 and parts[0].ndim and parts[1].ndim, reason)
        first, second = parts
        self.require(
            len(first) == len(second),
            f"ses deux suites ont {len(first)} et {len(second)} termes, au lieu "
            "d'en avoir autant l'une que l'autre, départ compris",
        )
        return first, second

    def equal(
        self, what: str, value: Any, expected: Any, mistakes: dict | None = None
    ) -> None:
        """Compare à `expected`. `mistakes` associe un indice à un résultat faux."""
        found = self.numbers(value, what)
        expected = np.array(expected)
        if self.matches(found, expected):
            return
        for hint, wrong in (mistakes or {}).items():
            self.require(not self.matches(found, wrong), hint)
        self.require(
            found.shape == expected.shape,
            f"{what} : attendu {self.form(expected)}, obtenu {self.form(found)}",
        )
        if expected.ndim == 2:
            rank = [*np.isclose(found, expected, atol=2e-6).all(axis=1)].index(False)
            what, found, expected = f"{what}, rang {rank}", found[rank], expected[rank]
        wanted, got = self.show(expected.tolist()), self.show(found.tolist())
        self.require(False, f"{what} : attendu {wanted}, obtenu {got}")

    @staticmethod
    def matches(found: Any, expected: Any) -> bool:
        """Même forme et mêmes valeurs, à la sixième décimale près."""
        same_shape = np.shape(found) == np.shape(expected)
        return same_shape and np.allclose(found, expected, atol=2e-6)

    @staticmethod
    def form(array: np.ndarray) -> str:
        """La forme d'un tableau, en clair."""
        return f"un tableau de forme {array.shape}" if array.ndim else "un seul nombre"

    @staticmethod
    def duplicate(value: Any) -> Any:
        """Une copie d'un tableau ou d'une liste ; le reste est transmis tel quel."""
        is_data = isinstance(value, np.ndarray | builtins.list | tuple)
        return deepcopy(value) if is_data else value

    @classmethod
    def show(cls, value: Any, limit: int = 15) -> str:
        """Une valeur en peu de mots, avec au plus `limit` termes par suite."""
        if isinstance(value, np.ndarray) and value.size > limit:
            return f"<tableau de forme {value.shape}>"
        if isinstance(value, np.ndarray):
            return f"np.array({cls.show(value.tolist(), limit)})"
        if isinstance(value, tuple):
            return f"({', '.join(cls.show(term, limit) for term in value[:limit])})"
        if isinstance(value, builtins.list):  # `list` est souvent écrasé
            terms = [cls.show(term, limit) for term in value]
            if len(terms) > 3 and len({*terms}) == 1:
                return f"[{terms[0]}] * {len(terms)}"
            return f"[{', '.join(terms[:limit])}{', …' * (len(terms) > limit)}]"
        if isinstance(value, float):
            return f"{value:.7g}"
        if isinstance(value, np.random.Generator):
            return "rng"
        return f"{getattr(value, '__name__', None) or repr(value):.80}".lstrip("_")


def check_function(name: str, names: dict[str, Any]) -> None:
    """Teste la fonction `name` de l'espace de noms `names`."""
    FunctionCheck(name, names).run(CHECKS[name], name in BONUSES)
