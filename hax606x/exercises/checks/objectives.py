"""Les tests des objectifs et de leurs gradients."""

import numpy as np

from hax606x.exercises.toolkit import FunctionCheck


def _check_grid(test: FunctionCheck, points: np.ndarray, values: np.ndarray) -> None:
    """Deux points, répétés sur une grille de 3 × 2 comme celle d'un tracé."""
    test.context = ", où le point est un tuple de deux tableaux, comme pour un tracé"
    grid = np.array([points[:, 0]] * 3), np.array([points[:, 1]] * 3)
    test.equal("valeurs sur une grille", test.call(grid), [values] * 3)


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


def check_rastrigin_grad(test: FunctionCheck) -> None:
    mistakes = {
        "un signe est faux ; quelle est la dérivée de −cos ?": [-9.794563, 11.577311],
        "dériver cos(2πx) fait sortir un facteur, qui manque": [2.416628, -4.647741],
        "le résultat est celui de A = 1, quel que soit A": [5.320245, -8.505787],
    }
    found = test.call(np.array([0.37, -1.21]), A=2.3)
    test.equal("gradient", found, [11.274563, -16.417311], mistakes)
    test.equal("gradient", test.call(np.array([-2.58, 3.14])), [-2.133052, 11.121277])


def check_beale(test: FunctionCheck) -> None:
    points = np.array([[1.3, -0.7], [-0.6, 1.4]])
    values = np.array([3.795486, 6.881854])
    test.equal("valeur", test.call(points[0]), values[0])
    test.equal("valeur", test.call(points[1]), values[1])
    _check_grid(test, points, values)


def check_beale_grad(test: FunctionCheck) -> None:
    mistakes = {"le gradient est deux fois trop petit": [-0.783001, -2.13138]}
    found = test.call(np.array([1.3, -0.7]))
    test.equal("gradient", found, [-1.566003, -4.26276], mistakes)
    test.equal("gradient", test.call(np.array([-0.6, 1.4])), [9.728237, -18.275242])


def check_probability(test: FunctionCheck) -> None:
    expected = np.array([0.785835, 0.401312, 0.09975])
    mistakes = {"c'est 1 − p ; relisez le signe du sujet": 1 - expected}
    found = test.call(np.array([-1.3, 0.4, 2.2]))
    test.equal("probabilités", found, expected, mistakes)
    test.equal("probabilités", test.call(np.array([3.1, -0.6])), [0.043107, 0.645656])


def _logistic_arguments() -> tuple:
    """θ, X et y, pour cinq observations de deux variables."""
    X = np.array([[1.2, -0.4], [-0.7, 0.9], [0.3, 2.1], [-1.5, -0.6], [0.8, 1.4]])
    return np.array([0.3, -0.8, 0.5]), X, np.array([1.0, 0.0, 1.0, 1.0, 0.0])


def _other_logistic_arguments() -> tuple:
    """θ, X, y et ridge, pour quatre observations de trois variables."""
    X = np.array(
        [[0.6, -1.1, 0.2], [-1.4, 0.3, 0.9], [1.7, 0.8, -0.5], [-0.2, -1.6, 1.3]]
    )
    return np.array([-0.4, 0.7, 0.2, -1.1]), X, np.array([0.0, 1.0, 0.0, 0.0]), 0.15


def check_logistic_loss(test: FunctionCheck) -> None:
    mistakes = {
        "p et 1 − p sont échangés ; relisez le signe du sujet": 0.839829,
        "c'est l'opposé de la valeur attendue ; on veut minimiser": -0.795829,
        "c'est la somme sur les observations, et non leur moyenne": 3.979145,
    }
    test.equal("valeur", test.call(*_logistic_arguments()), 0.795829, mistakes)
    mistakes = {
        "ridge ne change pas le résultat": 0.795829,
        "la pénalité ne doit pas porter sur la constante theta[0]": 0.967329,
    }
    found = test.call(*_logistic_arguments(), ridge=0.35)
    test.equal("valeur", found, 0.951579, mistakes)
    test.equal("valeur", test.call(*_other_logistic_arguments()), 1.032387)


def check_logistic_grad(test: FunctionCheck) -> None:
    expected = np.array([0.238909, -0.150074, 0.046568])
    mistakes = {
        "c'est l'opposé du gradient ; ici, p décroît avec le score": -expected,
        "p et 1 − p sont échangés dans le modèle": [0.038909, -0.130074, 0.286568],
        "c'est la somme sur les observations, et non leur moyenne": 5 * expected,
    }
    test.equal("gradient", test.call(*_logistic_arguments()), expected, mistakes)
    mistakes = {
        "ridge ne change pas le résultat": expected,
        "la pénalité ne doit pas porter sur theta[0]": [0.343909, -0.430074, 0.221568],
    }
    found = test.call(*_logistic_arguments(), ridge=0.35)
    test.equal("gradient", found, [0.238909, -0.430074, 0.221568], mistakes)
    found = test.call(*_other_logistic_arguments())
    test.equal("gradient", found, [-0.400914, -0.049255, 0.529463, -0.447169])
