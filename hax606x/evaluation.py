"""Évaluer honnêtement une régression logistique : ce qui sert à noter ne sert pas à apprendre."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import linprog
from threadpoolctl import threadpool_limits

from hax606x.cohorts import last_cohort

Array = np.ndarray


def standardizer(X_train: Array) -> Callable[[Array], Array]:
    """Fonction qui centre et réduit d'après les seules lignes d'apprentissage."""
    mean = X_train.mean(axis=0)
    constant = np.ptp(X_train, axis=0) == 0  # une telle colonne n'apprend rien : elle vaudra 0
    scale = np.where(constant, np.inf, X_train.std(axis=0))
    return lambda X: (X - mean) / scale


def hold_out(y: Array, cohorts: Array | None, rng: np.random.Generator) -> tuple[Array, str]:
    """Masque et description des lignes de test : la dernière promotion, ou un quart au hasard."""
    if cohorts is not None and (last := last_cohort(cohorts)):
        earlier = y[cohorts != last]
        if len(set(earlier)) == 2 and 3 * len(earlier) >= len(y):  # de quoi apprendre
            return cohorts == last, f"la dernière promotion, {last}"
    test = np.zeros(len(y), dtype=bool)
    for label in (0, 1):  # chaque classe garde au moins une ligne d'apprentissage
        members = rng.permutation(np.flatnonzero(y == label))
        test[members[1 : 1 + (len(members) + 3) // 4]] = True
    if not test.any():
        raise ValueError("il faut au moins trois étudiants pour apprendre puis tester")
    return test, "environ un quart de chaque classe, tiré au hasard"


def separating_plane(Z: Array, y: Array, margin: float) -> Array | None:
    """Un θ dont chaque score a le bon signe, à `margin` au moins de 0 ; None s'il n'y en a pas."""
    signed = (1 - 2 * y)[:, None] * np.column_stack([np.ones(len(Z)), Z])
    rows = np.vstack([signed, signed.mean(axis=0)])  # la dernière contrainte écarte θ = 0
    lowest = np.append(np.full(len(y), margin), 1)
    result = linprog(np.zeros(rows.shape[1]), A_ub=-rows, b_ub=-lowest, bounds=(None, None))
    if result.status not in (0, 2):  # 0 : une solution ; 2 : la preuve qu'il n'y en a pas
        raise ValueError(f"le test de séparabilité n'a pas abouti : {result.message}")
    return result.x if result.status == 0 else None


def cautious_ridge(Z: Array, y: Array) -> tuple[float, str]:
    """Pénalité et motif : 0 si le maximum de vraisemblance est digne de confiance, 1/n sinon.

    Sur Z standardisé, 1/n revient à une loi a priori N(0, 1) pour chaque coefficient.
    """
    if min(y.sum(), (1 - y).sum()) < 10 * Z.shape[1]:
        return 1 / len(y), "il y a moins de dix admis, ou de dix ajournés, par colonne de notes"
    if np.linalg.matrix_rank(Z - Z.mean(axis=0)) < Z.shape[1]:
        return 1 / len(y), "une colonne est constante ou se déduit des autres"
    if separating_plane(Z, y, margin=0) is not None:
        return 1 / len(y), "les classes sont séparables, donc sans maximum de vraisemblance"
    return 0.0, "le maximum de vraisemblance existe"


def random_folds(n: int, n_folds: int, rng: np.random.Generator) -> list[Array]:
    """Partage au hasard les numéros de n lignes en `n_folds` plis."""
    if not 2 <= n_folds <= n:
        raise ValueError(f"il faut de 2 à {n} plis, et non {n_folds}")
    return np.array_split(rng.permutation(n), n_folds)


def held_out_scores(fit: Callable, X: Array, y: Array, ridges: Array, folds: list[Array]) -> Array:
    """Score de chaque ligne, pour chaque pénalité, par un modèle appris sans le pli de la ligne."""
    scores = np.empty((len(ridges), len(y)))
    with threadpool_limits(1):  # sur de petites matrices, les fils de BLAS ne font que s'attendre
        for fold in folds:
            X_train, y_train = np.delete(X, fold, axis=0), np.delete(y, fold)
            scale = standardizer(X_train)
            Z_train, Z_test, theta = scale(X_train), scale(X[fold]), None
            for i in np.argsort(ridges)[::-1]:  # chaque solution sert de départ à la suivante
                theta = fit(Z_train, y_train, ridges[i], theta)
                scores[i, fold] = theta[0] + Z_test @ theta[1:]
    return scores


def accuracy(scores: Array, y: Array) -> Array:
    """Part de bonnes réponses ; avec le signe du sujet, un score négatif prédit y = 1."""
    return np.mean((scores < 0) == y, axis=-1)


def log_loss(scores: Array, y: Array) -> Array:
    """Moyenne de −log(probabilité donnée à la bonne réponse)."""
    return np.logaddexp(0, (2 * y - 1) * scores).mean(axis=-1)
