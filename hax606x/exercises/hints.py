"""Les tests de l'édition à compléter : `check_f` teste la fonction f, et nomme l'erreur habituelle.

Ils sont recopiés dans les notebooks, pour que ceux-ci tournent seuls : chacun ne peut donc se
servir que de `np`, de `torch`, et des fonctions de l'étudiant qu'il prend en arguments.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch


def show_briefly(shell: Any, kind: type, error: Any, traceback: Any, tb_offset: Any = None) -> None:
    """Annonce en une ligne ce qui reste à compléter, ou un indice."""
    if getattr(error, "name", None) in ("schedules", "seed", "x_init"):
        error.args = (f"{error.name} vient d'une question précédente, à compléter ou à exécuter",)
    if "à compléter" in str(error) or str(error).startswith("✗"):
        error._render_traceback_ = lambda: [str(error)]
    shell.showtraceback()


def run_check(name: str, check: Callable, *functions: Callable) -> None:
    """Lance un test et dit son verdict."""
    try:
        with np.errstate(all="ignore"):
            check(*functions)
        print(f"✓ {name} : test réussi")
    except NotImplementedError as blank:
        print(blank)
    except AssertionError as hint:
        raise AssertionError(f"✗ {name} : {hint}") from None
    except Exception:
        print(f"✗ {name} plante (voir ci-dessous). Renvoie-t-elle ce que dit sa docstring ?")
        print("Sur un tableau, il faut les fonctions de numpy ; sur un tenseur, celles de torch.")
        raise


# Les deux TP


def check_gradient_descent(gradient_descent: Callable) -> None:
    square, start = (lambda t: np.sum(t**2), lambda t: 2 * t), np.array([1.0, 1.0])
    iterates, values = map(np.array, gradient_descent(*square, start, [0.1, 0.25, 0.4]))
    assert len(iterates) == len(values) == 4, "il faut le départ, puis un itéré par pas."
    path = iterates[:, 0]
    assert start[0] == 1 and len(set(path)) == 4, "un même tableau est modifié sur place."
    assert path[1] < 1, "un signe est faux : f monte au lieu de descendre."
    assert np.allclose(path, [1, 0.8, 0.4, 0.08]), "chaque itération a son pas et son gradient."
    assert np.allclose(values, 2 * path**2), "chaque valeur est l'image de l'itéré de même rang."
    size = len([*gradient_descent(*square, np.ones(16), [0.25] * 50, eps=0.01)][0])
    assert size > 8, "arrêt trop tôt : à quoi faut-il comparer le carré de la norme ?"
    assert size in (11, 12), "relisez le test d'arrêt, qui porte sur la norme 2 du gradient."


# Le contrôle terminal


def check_rastrigin(rastrigin: Callable) -> None:
    assert np.isclose(rastrigin(np.zeros(2), 3), 0), "f(0, 0) vaut 0 : les signes, et le 2A ?"
    assert np.isclose(rastrigin(np.array([0.5, 1.0]), 3), 7.25), "revoyez A, et le 2π des cosinus."
    assert np.shape(rastrigin(np.ones((2, 4, 5)), 1)) == (4, 5), (
        "une valeur par point de la grille."
    )


def check_rastrigin_grad(rastrigin_grad: Callable) -> None:
    slope = rastrigin_grad(np.array([0.25, 0.0]), 1)[0]
    assert slope > 0, "un signe est faux : quelle est la dérivée de −cos ?"
    assert not np.isclose(slope, 1.5), "en dérivant une fonction composée, un facteur s'est perdu."
    found = rastrigin_grad(np.array([0.25, -0.4]), 3)
    assert np.allclose(found, [19.349556, -11.879491]), "revoyez chaque terme, et la place de A."


def check_run_scipy(run_scipy: Callable) -> None:
    assert hasattr(run_scipy((0.1, 0.1), "BFGS"), "nfev"), "renvoyez tout le résultat de scipy."
    result = run_scipy((0.9, 0.1), "Nelder-Mead")
    assert "final_simplex" in result, "transmettez `method` à scipy."
    assert abs(result.fun - 0.951) < 1e-3, "partez de `start`, avec A = 1."


def check_run_torch(run_torch: Callable) -> None:
    path = np.array(run_torch(torch.optim.SGD, (0.25, -0.4), 0.01, 2, torch.float64))
    assert path.shape == (3, 2), "il faut le départ, puis un point par itération."
    assert np.any(path[1] != path[2]), "vos points partagent la mémoire du tenseur : copiez-les."
    assert np.allclose(path[1], [0.182168, -0.355068]), "revoyez la fonction, ou le pas."
    assert np.allclose(path[2], [0.121314, -0.298337]), "torch additionne les gradients successifs."
    assert float(path[0, 1]) == -0.4, "le tenseur doit être créé avec le type `dtype`."
    path = np.array(run_torch(torch.optim.RMSprop, (0.25, -0.4), 0.001, 2, torch.float64))
    assert 0.232 < path[2, 0] < 0.234, "créez `optimizer_class` une seule fois : il a une mémoire."


def check_constant_schedule(constant_schedule: Callable) -> None:
    assert list(constant_schedule(3, 0.5)) == [0.5, 0.5, 0.5], "il faut un pas par itération."


def check_multistep_schedule(multistep_schedule: Callable) -> None:
    steps = list(multistep_schedule(5, 8, 2, [1, 3]))
    assert len(steps) == 5 and steps[-1] < 8, "il faut n_iter pas, qui diminuent."
    assert steps == [8, 4, 4, 2, 2], (
        "chaque division compte dès l'itération indiquée, et se cumule."
    )


def check_cosine_schedule(cosine_schedule: Callable) -> None:
    steps = list(cosine_schedule(3, 1, 5))
    assert len(steps) == 3 and np.allclose(steps, [5, 4, 2]), "relisez la formule : i < N."


def check_cosine_restart_schedule(cosine_restart_schedule: Callable) -> None:
    steps = list(cosine_restart_schedule(5, 1, 5, 3))
    assert len(steps) == 5, "il faut n_iter pas, même si le dernier cycle est incomplet."
    assert np.allclose(steps, [5, 4, 2, 5, 4]), (
        "chaque cycle repart de lr_max dès son premier pas, ce que ne fait pas, prise à la lettre, "
        "la seconde ligne de la formule du sujet."
    )


def check_name_length(name_length: Callable) -> None:
    assert name_length("Ab Cd", "Efg") == 7, "les espaces ne comptent pas, même dans un prénom."


def check_random_start(random_start: Callable) -> None:
    draws = np.array([random_start(seed) for seed in range(500)])
    assert np.array_equal(draws[7], random_start(7)), "une graine doit redonner le même point."
    assert draws.shape == (500, 2) and np.ptp(draws, axis=1).any(), "tirez deux coordonnées."
    assert -5.12 <= draws.min() < -5 and 5 < draws.max() <= 5.12, "tirez dans tout le carré."


def run_gda(gda: Callable, grad_x: Callable, grad_y: Callable, **options: Any) -> np.ndarray:
    start = np.array([[3.0, 3.0], [2.0, 2.0]])
    xs, ys = gda(grad_x, grad_y, start[0], start[1], 0.5, **options)
    assert len(xs) == len(ys), "il faut autant de x que de y."
    assert start[0, 0] == 3 and start[1, 0] == 2, "un même tableau est modifié sur place."
    return np.array([xs, ys])[:, :, 0]


def check_gda(gda: Callable, alternates: bool) -> None:
    xs, ys = run_gda(gda, lambda x, y: y, lambda x, y: x, maxiter=2)
    assert len(xs) == 3, "il faut le départ, puis un itéré par pas."
    assert xs[1] != xs[2] and ys[1] != ys[2], "un même tableau est modifié sur place."
    assert xs[1] < 3 and ys[1] > 2, "un signe est faux : qui descend, et qui monte ?"
    assert ys[1] != (3.5 if alternates else 3), "y voit-il l'ancien x, ou le nouveau ?"
    assert (xs[1], ys[1]) == (2, 3 if alternates else 3.5), "relisez les deux mises à jour."
    xs, ys = run_gda(gda, lambda x, y: y, lambda x, y: x, maxiter=1, project=lambda z: z / 2)
    assert xs[1] == 1 and ys[1] < 2, "`project` s'applique à chaque nouvel itéré, x comme y."
    assert ys[1] == (1.25 if alternates else 1.75), "y doit voir un x déjà projeté."

    still, slow = (lambda x, y: 0 * x), (lambda x, y: 0 * x + 1e-3)
    assert len(run_gda(gda, slow, slow, maxiter=5)[0]) == 6, (
        "une norme va avec ε, et son carré avec ε²."
    )
    sizes = [len(run_gda(gda, *grads, maxiter=5)[0]) for grads in [(still, slow), (slow, still)]]
    assert sizes == [6, 6], "suffit-il qu'une seule des deux variables s'arrête ?"
    assert len(run_gda(gda, slow, slow, eps=1e-3)[0]) <= 2, (
        "l'arrêt se juge au déplacement des itérés."
    )


def check_sim_gda(sim_gda: Callable) -> None:
    check_gda(sim_gda, alternates=False)


def check_alt_gda(alt_gda: Callable) -> None:
    check_gda(alt_gda, alternates=True)


def check_grad_p(grad_p: Callable) -> None:
    found = grad_p(np.array([1.0, 0, 0]), np.array([0, 0.5, 0.5]), np.arange(9).reshape(3, 3))
    assert np.allclose(found, [1.5, 4.5, 7.5]), "écrivez f comme une somme, et dérivez-la en pᵢ."


def check_grad_q(grad_q: Callable) -> None:
    found = grad_q(np.array([1.0, 0, 0]), np.array([0, 0.5, 0.5]), np.arange(9).reshape(3, 3))
    assert not np.allclose(np.abs(found), [0, 3, 6]), "sommez-vous sur le bon indice de R ?"
    assert np.allclose(found, [0, 1, 2]), "écrivez f comme une somme, et dérivez-la en qⱼ."


def check_softmax(softmax: Callable) -> None:
    found = softmax(np.log([1, 3, 4]))
    assert np.allclose(found, [0.125, 0.375, 0.5]), "relisez la formule : la somme doit valoir 1."
    assert isinstance(found, np.ndarray), "renvoyez un tableau numpy : on va calculer avec."


def check_play(play: Callable, sim_gda: Callable) -> None:
    R, p, q = np.array([[0, 1, 2], [1, 3, 4], [2, 5, 9]]), np.eye(3)[0], np.eye(3)[1]
    ps, qs = play(sim_gda, R, p, q, 0.01, lambda z: z / 2)
    assert np.allclose([ps[0], qs[0]], [p, q]), "renvoyez les p d'abord, puis les q."
    assert abs(ps[1][0] - 0.5) < 0.02, "transmettez `project` à `gda`."
    assert ps[1][2] > 0 > qs[1][2], "qui maximise, et qui minimise ?"
    expected = [[0.505, 0.015, 0.025], [0, 0.495, -0.01]]
    assert np.allclose([ps[1], qs[1]], expected), (
        "dans quel ordre chaque gradient reçoit-il p et q ?"
    )


# Le TP de descente de gradient


def check_beale(beale: Callable) -> None:
    assert np.isclose(beale(np.array([2.0, -1.0])), 13.203125), "relisez les trois résidus."
    assert np.shape(beale(np.ones((2, 4, 5)))) == (4, 5), "une valeur par point de la grille."


def check_beale_grad(beale_grad: Callable) -> None:
    found = beale_grad(np.array([2.0, -1.0]))
    assert np.allclose(found, [15.5, -44.5]), "en dérivant un carré ou une puissance, un facteur ?"


def check_nesterov(nesterov: Callable) -> None:
    square = lambda t: np.sum(t**2), lambda t: 2 * t, [1.0]
    path = nesterov(*square, [0.1] * 3, momentum=0.5).iterates.ravel()
    assert len(path) == 4, "il faut le départ, puis un itéré par pas."
    assert len(set(path)) == 4, "un même tableau est modifié sur place."
    assert not np.isclose(path[2], 0.54), "c'est la boule pesante : où prend-on le gradient ?"
    assert np.allclose(path, [1, 0.8, 0.56, 0.352]), "revoyez les signes, `momentum`, et v."
    assert nesterov(*square, [0.1] * 999).n_steps < 999, "il manque le test d'arrêt."


def blocks_seen(method: Callable) -> list:
    seen = []

    def grad(theta: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        assert np.all(y == -x), "un bloc prend les mêmes lignes dans tous les tableaux."
        seen.append(sorted(x))
        return np.ones(1)

    data = np.arange(13), -np.arange(13)
    method(lambda *_: 0, grad, [0.0], [1, 2], data=data, n_batches=3, rng=0)
    return [block for block, last in zip(seen, [[], *seen]) if len(block) < 13 and block != last]


def check_epochs(method: Callable) -> None:
    seen = blocks_seen(method)
    assert seen, "chaque pas se fait avec le gradient d'un bloc, et non de toutes les données."
    assert max(map(len, seen)) > 4 or len(seen) < 8, (
        "B est-il le nombre des blocs, ou leur taille ?"
    )
    assert sorted(sum(seen, [])) == sorted([*range(13)] * 2), (
        "chaque ligne sert une fois par époque."
    )
    assert len(seen) == 6, "il faut B blocs par époque."
    assert sorted(seen[:3]) != sorted(seen[3:]), "il faut mélanger les lignes, à chaque époque."
    assert seen == blocks_seen(method), "tirez avec `rng`, pour que le résultat soit reproductible."
    mean = lambda t, x: np.mean((t - x) ** 2), lambda t, x: 2 * (t - x.mean()), [0.01]
    run = method(*mean, [0] + [0.005] * 2000, data=(np.zeros(2),), n_batches=1, rng=0, eps=1e-3)
    assert run.n_steps < 2000, "il manque le test d'arrêt, ou chaque époque n'a pas son pas."
    assert run.status == "converged", "on ne s'arrête que si le gradient complet est petit."


def check_sgd(sgd: Callable) -> None:
    check_epochs(sgd)
    constant = lambda *_: 0, lambda *_: np.ones(1), [0.0], [1, 2]
    path = sgd(*constant, data=(np.arange(13),), n_batches=3, rng=0).iterates.ravel()
    assert len(path) == 3, "il faut le départ, puis un itéré par époque."
    assert len(set(path)) == 3, "un même tableau est modifié sur place."
    assert list(path) == [0, -3, -9], "revoyez le pas : `grad` renvoie déjà la moyenne du bloc."


def check_rmsprop(rmsprop: Callable) -> None:
    constant = lambda *_: 0, lambda *_: np.array([4.0, 3.0]), [0.0, 0.0], [1, 1]
    options = {"data": ([0],), "n_batches": 1, "rng": 0, "decay": 0.75, "smoothing": 0.25}
    moves = -rmsprop(*constant, **options).iterates
    assert len(moves) == 3, "il faut le départ, puis un itéré par époque."
    assert len(set(moves[:, 0])) == 3, "un même tableau est modifié sur place."
    assert moves[1, 0] < 7, "le premier pas est énorme : dans quel ordre faire les mises à jour ?"
    assert not np.isclose(*moves[1] * [3, 4]), "chaque coordonnée a sa propre moyenne de carrés."
    assert not np.isclose(moves[1, 0], 16 / 9), "ε est-il sous la racine, ou à côté ?"
    assert np.isclose(moves[1, 0], 1.940285), "le γ du sujet est `decay`, et son ε `smoothing`."
    assert np.isclose(moves[2, 0], 3.425848), "m se transmet d'une époque à la suivante."
    check_epochs(rmsprop)


def check_probability(probability: Callable) -> None:
    assert np.allclose(probability(np.log([3, 1])), [0.25, 0.5]), "relisez le signe du sujet."


def check_logistic_loss(logistic_loss: Callable) -> None:
    X, y = [[1, 2], [-1, 0.5], [0, -2]], [1, 0, 1]
    assert not np.isclose(logistic_loss([0, 1, 0], X, y), 0.439890), "relisez le signe du sujet."
    assert np.isclose(logistic_loss([0, 1, 0], X, y), 1.106557), "il faut l'opposé d'une moyenne."
    assert np.isclose(logistic_loss([0.3, -0.2, 0.5], X, y, 0.1), 0.740297), "constante, ou ridge ?"
    assert np.isfinite(logistic_loss([0, -50, 0], X, y)), (
        "la formule est juste, mais p s'arrondit à 1 sur le sonar, et 0 × log 0 donne NaN. "
        "Exprimez ces logarithmes avec le score : np.logaddexp peut aider."
    )


def check_logistic_grad(logistic_grad: Callable) -> None:
    X, y = [[1, 2], [-1, 0.5], [0, -2]], [1, 0, 1]
    found = logistic_grad([0, 0, 0], X, y)
    assert np.shape(found) == (3,), (
        "il faut une coordonnée pour la constante, puis une par colonne."
    )
    assert found[1] > 0, "un signe est faux : dans ce sujet, p décroît avec le score."
    assert np.allclose(found, np.array([2, 4, -1]) / 12), "ℓ est une moyenne."
    penalty = logistic_grad([1, 2, 3], X, y, 0.5) - np.array(logistic_grad([1, 2, 3], X, y))
    assert np.allclose(penalty, [0, 1, 1.5]), "la pénalité ne porte pas sur la constante."
    assert np.allclose(logistic_grad([0.3, -0.2, 0.5], X, y), [0.25375, 0.357027, 0.225495]), (
        "revoyez le calcul de p."
    )
