"""Les tests des descentes-montées et du jeu."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hax606x.exercises.toolkit import TRUNCATED, UNTRIMMED, FunctionCheck

_WRONG_SIGN = "un signe est faux ; y doit monter, dans le sens de son gradient"


def _grad_x(x: Any, y: Any) -> np.ndarray:
    return 0.5 * np.array(x) + 2 * np.array(y)


def _grad_y(x: Any, y: Any) -> np.ndarray:
    return 2 * np.array(x) - 0.7 * np.array(y)


def _shrink(z: Any) -> np.ndarray:
    return 0.6 * np.array(z) + 0.1


def _run_gda(test: FunctionCheck, *args: Any, **options: Any) -> np.ndarray:
    """Les itérés, à raison d'une ligne par rang : x, puis y."""
    result = test.call(*args, **options)
    xs, ys = test.sequences(result, "les x puis les y")
    test.require(
        xs.shape[1:] == ys.shape[1:] == (3,),
        "il faut deux suites d'itérés, qui ont ici trois coordonnées chacun ; "
        f"obtenu les formes {xs.shape} et {ys.shape}",
    )
    return np.hstack([xs, ys])


def _check_gda_path(
    test: FunctionCheck, moved: Any, mistakes: dict, **options: Any
) -> None:
    test.context = ", où grad_x(x, y) = 0.5x + 2y et grad_y(x, y) = 2x − 0.7y"
    if options:
        test.context += ", et shrink(z) = 0.6z + 0.1"
    start = [0.8, -0.3, 1.4, -0.6, 1.2, 0.5]
    mistakes = {hint: [start, *wrong] for hint, wrong in mistakes.items()}
    mistakes["le départ manque dans les deux suites"] = moved
    mistakes["un même tableau, modifié sur place, est rangé partout"] = [moved[-1]] * 4
    x_init, y_init = np.array(start[:3]), np.array(start[3:])
    found = _run_gda(test, _grad_x, _grad_y, x_init, y_init, 0.3, maxiter=3, **options)
    test.equal("itérés (x puis y)", found, [start, *moved], mistakes)


def _check_gda_stop(test: FunctionCheck) -> None:
    """Seuls des cas où toutes les lectures du critère d'arrêt s'accordent."""
    direction = np.array([0.48, -0.6, 0.64])
    starts = np.array([2.1, 0.4, -1.3]), np.array([0.9, -1.7, 0.2])
    cases = [
        (0.0206, 0, False),
        (0, 0.0206, False),
        (0.0194, 0, True),
        (0, 0.0194, True),
        (0.009, 0.009, True),
    ]
    visited: list = []
    for x_move, y_move, stops in cases:
        visited.clear()

        def grad_x(x: Any, y: Any, move: float = x_move) -> np.ndarray:
            visited.append(x)
            return direction * move / 0.2

        def grad_y(x: Any, y: Any, move: float = y_move) -> np.ndarray:
            return direction * move / 0.2

        test.context = f", où chaque pas déplace x de {x_move} et y de {y_move}"
        found = _run_gda(test, grad_x, grad_y, *starts, 0.2, maxiter=6, eps=0.02)
        test.equal("départs", found[:1], [np.hstack(starts)])
        n_steps = len(found) - 1
        test.require(n_steps <= len(visited), UNTRIMMED)
        if stops:
            test.require(n_steps <= 1, "elle continue, x et y bougeant de moins de eps")
        else:
            test.require(
                n_steps == 6,
                f"{n_steps} pas au lieu de 6, alors que x ou y bouge de plus de eps",
            )

    def project(z: Any) -> np.ndarray:
        return direction.copy()

    test.context = ", où project renvoie toujours le même point"
    n_steps = len(_run_gda(test, _grad_x, _grad_y, *starts, 0.3, project=project)) - 1
    test.require(
        n_steps in (1, 2), f"{n_steps} pas, alors que seul le premier déplace x et y"
    )


def _check_gda_as_in_tasks(test: FunctionCheck, end_on_f1: list) -> None:
    """Les appels de Q19, puis ceux de Q22, où une stratégie est faite d'entiers."""

    # Écrits comme le fera l'étudiant : chacun renvoie le tableau même qu'il reçoit.
    def grad_x(x: Any, y: Any) -> Any:
        return test.array(y, "ce que reçoit grad_x")

    def grad_y(x: Any, y: Any) -> Any:
        return test.array(x, "ce que reçoit grad_y")

    test.context = (
        ", comme à la question 19, où f(x, y) = xy et où x et y sont de simples "
        "nombres ; np.array(x_init, dtype=float, ndmin=1) en fait un vecteur"
    )
    result = test.call(grad_x, grad_y, 0.5, -0.5, 0.01, maxiter=2000)
    xs, ys = test.sequences(result, "les x puis les y")
    test.require(len(xs) == 2001, f"{len(xs) - 1} pas, au lieu de 2000")
    test.equal("dernier itéré", np.append(xs[-1], ys[-1]), end_on_f1)

    test.context = ", comme à la question 22"
    rock, mixed, _ = _rock_paper_scissors()
    options = {"project": _shrink, "maxiter": 3}
    for starts in (mixed, rock), (rock, mixed):
        expected = _run_gda(test, grad_x, grad_y, *np.array(starts), 0.3, **options)
        found = _run_gda(test, grad_x, grad_y, *starts, 0.3, **options)
        test.require(np.any(found[1:, :3] % 1) and np.any(found[1:, 3:] % 1), TRUNCATED)
        test.equal("itérés (x puis y)", found, expected)


def _gda_paths() -> tuple:
    """Trois itérés de chaque méthode, sans projection."""
    simultaneous = [
        [1.04, -0.975, 0.89, 0.006, 0.768, 1.235],
        [0.8804, -1.28955, 0.0155, 0.62874, 0.02172, 1.50965],
        [0.371096, -1.10915, -0.892615, 1.024945, -0.756571, 1.201924],
    ]
    alternating = [
        [1.04, -0.975, 0.89, 0.15, 0.363, 0.929],
        [0.794, -1.04655, 0.1991, 0.5949, -0.34116, 0.85337],
        [0.31796, -0.684872, -0.342787, 0.660747, -0.680439, 0.46849],
    ]
    return simultaneous, alternating


def check_sim_gda(test: FunctionCheck) -> None:
    simultaneous, alternating = _gda_paths()
    mistakes = {"y voit le nouveau x, ce qui est la méthode alternée": alternating}
    mistakes[_WRONG_SIGN] = [
        [1.04, -0.975, 0.89, -1.206, 1.632, -0.235],
        [1.6076, -1.80795, 0.8975, -2.08326, 2.55972, -0.81835],
        [2.616416, -3.072589, 1.253885, -3.485305, 4.182031, -1.528703],
    ]
    _check_gda_path(test, simultaneous, mistakes)
    projected = [
        [0.724, -0.485, 0.634, 0.1036, 0.5608, 0.841],
        [0.431944, -0.349238, 0.12058, 0.409746, 0.191219, 0.726874],
        [0.172783, -0.14695, -0.100179, 0.44972, 0.064912, 0.487947],
    ]
    mistakes = {"project doit s'appliquer à chaque nouvel itéré": simultaneous}
    _check_gda_path(test, projected, mistakes, project=_shrink)
    _check_gda_stop(test)
    _check_gda_as_in_tasks(test, [0.730163, 0.278492])


def check_alt_gda(test: FunctionCheck) -> None:
    simultaneous, alternating = _gda_paths()
    mistakes = {"y voit l'ancien x, ce qui est la méthode simultanée": simultaneous}
    mistakes[_WRONG_SIGN] = [
        [1.04, -0.975, 0.89, -1.35, 2.037, 0.071],
        [1.694, -2.05095, 0.7139, -2.6499, 3.69534, -0.34243],
        [3.02984, -3.960511, 0.812273, -5.024283, 6.847668, -0.901704],
    ]
    _check_gda_path(test, alternating, mistakes)
    projected = [
        [0.724, -0.485, 0.634, 0.07624, 0.4942, 0.56524],
        [0.441794, -0.325262, 0.219854, 0.295183, 0.217156, 0.447071],
        [0.219049, -0.14406, 0.05118, 0.318774, 0.151071, 0.330336],
    ]
    mistakes = {
        "project doit s'appliquer à chaque nouvel itéré": alternating,
        "y doit voir un x déjà projeté": [
            [0.724, -0.485, 0.634, 0.19, 0.3178, 0.6574],
            [0.40084, -0.261758, 0.186676, 0.370564, 0.033582, 0.463613],
            [0.171025, -0.045586, 0.028304, 0.318263, 0.028566, 0.276735],
        ],
    }
    _check_gda_path(test, projected, mistakes, project=_shrink)
    _check_gda_stop(test)
    _check_gda_as_in_tasks(test, [0.662781, 0.254775])


def _game() -> tuple:
    """p, q et une matrice R sans aucune symétrie."""
    R = np.array([[0.4, -1.3, 2.1], [0.9, 0.2, -0.7], [-1.6, 1.1, 0.5]])
    return np.array([0.2, 0.7, 0.1]), np.array([0.55, 0.15, 0.3]), R


def _other_game() -> tuple:
    R = np.array([[-0.8, 1.7, 0.6], [1.2, -0.5, 2.3], [0.3, -1.9, 1.4]])
    return np.array([0.35, 0.2, 0.45]), np.array([0.1, 0.65, 0.25]), R


def _rock_paper_scissors() -> tuple:
    """p, q et R au départ de Q22. Seul q n'est pas fait d'entiers."""
    R = np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]])
    return np.array([1, 0, 0]), np.array([0, 0.5, 0.5]), R


def _check_first_move(test: FunctionCheck, expected: list) -> None:
    test.context = ", comme à la question 22"
    found = test.array(test.call(*_rock_paper_scissors()), "gradient")
    test.equal("gradient", found, expected, {TRUNCATED: np.trunc(expected)})


def check_grad_p(test: FunctionCheck) -> None:
    mistakes = {
        "la somme porte sur le mauvais indice de R": [-0.125, -0.355, 1.2],
        "c'est le gradient en q": [0.55, -0.01, -0.02],
        "c'est l'opposé du gradient": [-0.655, -0.315, 0.565],
    }
    test.equal("gradient", test.call(*_game()), [0.655, 0.315, -0.565], mistakes)
    test.equal("gradient", test.call(*_other_game()), [1.175, 0.37, -0.855])
    _check_first_move(test, [0, -0.5, 0.5])


def check_grad_q(test: FunctionCheck) -> None:
    mistakes = {
        "la somme porte sur le mauvais indice de R": [-0.62, 0.25, 0.5],
        "cette formule ne vaut que pour R antisymétrique": [0.62, -0.25, -0.5],
        "c'est le gradient en p": [0.655, 0.315, -0.565],
        "c'est l'opposé du gradient": [-0.55, 0.01, 0.02],
    }
    test.equal("gradient", test.call(*_game()), [0.55, -0.01, -0.02], mistakes)
    test.equal("gradient", test.call(*_other_game()), [0.095, -0.36, 1.3])
    _check_first_move(test, [0, -1, 1])


def check_softmax(test: FunctionCheck) -> None:
    found = test.call(np.array([0.3, -1.2, 1.7]))
    test.equal("image", found, [0.189454, 0.042273, 0.768273])
    found = test.array(test.call(np.array([-0.9, 2.4, 0.6])), "image")
    test.equal("image", found, [0.03068, 0.831821, 0.137499])


def _check_one_game(
    test: FunctionCheck, game: tuple, step: float, slopes: dict
) -> None:
    """Avec ce faux gda, une erreur dans sim_gda ou alt_gda ne compte pas ici."""
    p, q, R = game
    p_init, q_init = np.roll(p, 1), np.roll(q, 1)
    ps, qs = np.array([p_init, p, p, p]), np.array([q_init, q, q, q])
    received: dict = {}

    def gda(
        grad_x: Callable,
        grad_y: Callable,
        x_init: Any,
        y_init: Any,
        lr: float,
        *,
        project: Callable | None = None,
        maxiter: int = 1000,
        eps: float = 1e-6,
    ) -> tuple:
        x_is_q = test.matches(x_init, q_init) and test.matches(y_init, p_init)
        x_is_p = test.matches(x_init, p_init) and test.matches(y_init, q_init)
        test.require(x_is_q or x_is_p, "gda doit partir des deux stratégies initiales")
        test.require(lr == step, "gda doit recevoir le pas lr")
        test.require(
            maxiter >= 100 and eps <= 1e-4,
            "gda s'arrêterait trop tôt ; laissez-lui ses maxiter et eps par défaut",
        )
        test.require(
            project and test.matches(project(p.copy()), _shrink(p)),
            "gda doit recevoir project",
        )
        if x_is_q:
            received.update(p=grad_y(q, p), q=grad_x(q, p), sign=1)
            return qs.copy(), ps.copy()
        # Minimiser −f en p et le maximiser en q revient au même jeu.
        received.update(p=grad_x(p, q), q=grad_y(p, q), sign=-1)
        return ps.copy(), qs.copy()

    test.context = ""
    test.advice[r"gda\(\) takes 5 positional"] = "écrivez project=project, par son nom"
    result = test.call(gda, R, p_init, q_init, step, _shrink)
    test.require(received, "elle n'appelle pas la fonction gda qu'elle reçoit")
    found_ps, found_qs = test.sequences(result, "les p puis les q")
    swapped = "renvoyez les p d'abord, puis les q"
    if received["sign"] < 0:
        swapped = "gda reçoit p_init pour x, mais ses x sont renvoyés comme les q"
    test.equal("les p", found_ps, ps, {swapped: qs})
    test.equal("les q", found_qs, qs)

    test.context = f", au point p = {test.show(p)}, q = {test.show(q)}"
    for player, expected in slopes.items():
        what = f"gradient de f en {player} transmis à gda"
        found = received["sign"] * test.numbers(received[player], what)
        if not _is_own_gradient(test, f"grad_{player}", game, found):
            mistakes = {"qui maximise, et qui minimise ?": np.negative(expected)}
            test.equal(what, found, expected, mistakes)
            test.array(received[player], what)


def _is_own_gradient(test: FunctionCheck, name: str, game: tuple, found: Any) -> bool:
    """Si `found` vient de grad_p ou de grad_q, qui ont leur propre test."""
    if name not in test.entered:
        return False
    own = test.watch(lambda: test.names[name](*game))
    return test.matches(found, test.numbers(own, name))


def check_play(test: FunctionCheck) -> None:
    slopes = {"p": [0.655, 0.315, -0.565], "q": [0.55, -0.01, -0.02]}
    _check_one_game(test, _game(), 0.07, slopes)
    slopes = {"p": [1.175, 0.37, -0.855], "q": [0.095, -0.36, 1.3]}
    _check_one_game(test, _other_game(), 0.16, slopes)

    # Enfin avec les fonctions de l'étudiant, si elles ont toutes passé leur test.
    if all(map(test.has_passed, ["sim_gda", "alt_gda", "grad_p", "grad_q"])):
        test.context = ", comme à la question 22"
        p, q, R = _rock_paper_scissors()
        for name in "sim_gda", "alt_gda":
            result = test.call(test.names[name], R, p, q, 0.01, _shrink)
            ps, qs = test.sequences(result, "les p puis les q")
            test.equal("premiers p et q", [ps[0], qs[0]], [p, q])
            test.equal(
                "derniers p et q", np.round([ps[-1], qs[-1]], 3), [[0.25] * 3] * 2
            )
