"""Les tests des objectifs et de leurs gradients."""

import inspect
from typing import Any

import numpy as np

from hax606x.exercises.toolkit import TRUNCATED, FunctionCheck


def _check_grid(test: FunctionCheck, points: np.ndarray, values: np.ndarray) -> None:
    """Deux points, répétés sur une grille de 3 × 2 comme celle d'un tracé."""
    test.context = ", où le point est un tuple de deux tableaux, comme pour un tracé"
    grid = np.array([points[:, 0]] * 3), np.array([points[:, 1]] * 3)
    test.equal("valeurs sur une grille", test.call(grid), [values] * 3)


def _check_first_point(test: FunctionCheck, expected: Any, mistakes: dict) -> None:
    """Le départ du sujet, sous chacune des formes qu'une descente peut transmettre."""
    test.context = ", comme au départ d'une descente"
    for start in (-1, 1), [-1, 1], np.array([-1, 1]):
        found = test.array(test.call(start), "résultat")
        test.equal("résultat", found, expected, mistakes)


def check_rastrigin(test: FunctionCheck) -> None:
    points = np.array([[0.37, -1.21], [-2.58, 3.14]])
    mistakes = {
        "le terme 2A manque": 2.603472,
        "le résultat est celui de A = 1, quel que soit A": 4.036857,
        "le facteur 2π manque dans les cosinus": 3.244702,
    }
    test.equal("valeur", test.call(points[0], A=2.3), 7.203472, mistakes)
    test.equal("valeur", test.call(points[1]), 18.754883)
    _check_grid(test, points, np.array([4.036857, 18.754883]))
    _check_first_point(test, 2, {})


def check_rastrigin_grad(test: FunctionCheck) -> None:
    mistakes = {
        "un signe est faux ; quelle est la dérivée de −cos ?": [-9.794563, 11.577311],
        "dériver cos(2πx) fait sortir un facteur, qui manque": [2.416628, -4.647741],
        "le résultat est celui de A = 1, quel que soit A": [5.320245, -8.505787],
    }
    found = test.call(np.array([0.37, -1.21]), A=2.3)
    test.equal("gradient", found, [11.274563, -16.417311], mistakes)
    test.equal("gradient", test.call(np.array([-2.58, 3.14])), [-2.133052, 11.121277])
    _check_first_point(test, [-2, 2], {TRUNCATED: [-1, 1]})


def check_beale(test: FunctionCheck) -> None:
    points = np.array([[1.3, -0.7], [-0.6, 1.4]])
    values = np.array([3.795486, 6.881854])
    test.equal("valeur", test.call(points[0]), values[0])
    test.equal("valeur", test.call(points[1]), values[1])
    _check_grid(test, points, values)
    _check_first_point(test, 14.203125, {TRUNCATED: 14})


def check_beale_grad(test: FunctionCheck) -> None:
    mistakes = {"le gradient est deux fois trop petit": [-0.783001, -2.13138]}
    found = test.call(np.array([1.3, -0.7]))
    test.equal("gradient", found, [-1.566003, -4.26276], mistakes)
    test.equal("gradient", test.call(np.array([-0.6, 1.4])), [9.728237, -18.275242])
    _check_first_point(test, [0, -27.75], {TRUNCATED: [0, -27]})


def check_probability(test: FunctionCheck) -> None:
    expected = np.array([0.785835, 0.401312, 0.09975])
    mistakes = {"c'est 1 − p ; relisez le signe du sujet": 1 - expected}
    found = test.call(np.array([-1.3, 0.4, 2.2]))
    test.equal("probabilités", found, expected, mistakes)
    found = test.array(test.call(np.array([3.1, -0.6])), "probabilités")
    test.equal("probabilités", found, [0.043107, 0.645656])
    test.context = ", comme pour le score d'un seul étudiant"
    test.equal("probabilité", test.call(np.float64(0.4)), 0.401312)


def _logistic_arguments() -> tuple:
    """θ, X et y, pour cinq observations de deux variables."""
    X = np.array([[1.2, -0.4], [-0.7, 0.9], [0.3, 2.1], [-1.5, -0.6], [0.8, 1.4]])
    return np.array([0.3, -0.8, 0.5]), X, np.array([1, 0, 1, 1, 0])


def _other_logistic_arguments() -> tuple:
    """θ, X et y, pour quatre observations de trois variables."""
    X = np.array(
        [[0.6, -1.1, 0.2], [-1.4, 0.3, 0.9], [1.7, 0.8, -0.5], [-0.2, -1.6, 1.3]]
    )
    return np.array([-0.4, 0.7, 0.2, -1.1]), X, np.array([0, 1, 0, 0])


def _check_penalty(
    test: FunctionCheck, ignored: Any, expected: Any, other: Any, mistakes: dict
) -> None:
    """La pénalité n'est pas dans le sujet : elle doit être juste, ou absente."""
    if "ridge" in inspect.signature(test.names[test.name]).parameters:
        found = test.call(*_logistic_arguments(), ridge=0.35)
        if not test.matches(found, ignored):
            test.equal("avec pénalité", found, expected, mistakes)
            found = test.call(*_other_logistic_arguments(), ridge=0.15)
            test.equal("avec pénalité", found, other)
            return
    test.remark = ", sans la pénalité facultative : ridge n'y change rien"


def _check_as_on_sonar(test: FunctionCheck, on_one_row: Any, when_sure: Any) -> None:
    """Un bloc d'une seule ligne, puis des scores aussi grands que sur le sonar."""
    theta, X, y = _logistic_arguments()
    test.context = ", comme pour un bloc d'une seule ligne"
    test.equal("résultat", test.call(theta, X[:1], y[:1]), on_one_row)

    test.context = ", dont les scores sont de ±50, comme à la question 8b"
    X, y = np.array([[-2.0], [2.0], [0.0]]), np.array([1, 0, 1])
    found = test.array(test.call(np.array([0.0, 25.0]), X, y), "résultat")
    test.require(
        np.isfinite(found).all(),
        "le résultat est NaN ou infini, car p s'arrondit ici à 1 ; évitez de former "
        "1 − p, grâce à log p = −np.logaddexp(0, s) et log(1 − p) = s + log p",
    )
    test.equal("résultat", found, when_sure)


def check_logistic_loss(test: FunctionCheck) -> None:
    mistakes = {
        "p et 1 − p sont échangés ; relisez le signe du sujet": 0.839829,
        "c'est l'opposé de la valeur attendue ; on veut minimiser": -0.795829,
        "c'est la somme sur les observations, et non leur moyenne": 3.979145,
    }
    test.equal("valeur", test.call(*_logistic_arguments()), 0.795829, mistakes)
    test.equal("valeur", test.call(*_other_logistic_arguments()), 0.901887)
    mistakes = {"la pénalité ne doit pas porter sur la constante theta[0]": 0.967329}
    _check_penalty(test, 0.795829, 0.951579, 1.032387, mistakes)
    _check_as_on_sonar(test, 0.352881, 0.231049)


def check_logistic_grad(test: FunctionCheck) -> None:
    expected = np.array([0.238909, -0.150074, 0.046568])
    mistakes = {
        "c'est l'opposé du gradient ; ici, p décroît avec le score": -expected,
        "p et 1 − p sont échangés dans le modèle": [0.038909, -0.130074, 0.286568],
        "c'est la somme sur les observations, et non leur moyenne": 5 * expected,
    }
    test.equal("gradient", test.call(*_logistic_arguments()), expected, mistakes)
    found = test.call(*_other_logistic_arguments())
    test.equal("gradient", found, [-0.400914, -0.154255, 0.499463, -0.282169])
    mistakes = {
        "la pénalité ne doit pas porter sur theta[0]": [0.343909, -0.430074, 0.221568],
    }
    penalised = [0.238909, -0.430074, 0.221568]
    other = [-0.400914, -0.049255, 0.529463, -0.447169]
    _check_penalty(test, expected, penalised, other, mistakes)
    _check_as_on_sonar(test, [0.297339, 0.356807, -0.118936], [0.166667, 0])
