"""Évaluer honnêtement une régression logistique : ce qui sert à noter ne sert pas à apprendre."""

import re
from collections.abc import Callable

import numpy as np
from scipy.optimize import linprog

Array = np.ndarray


def standardizer(X_train: Array) -> Callable[[Array], Array]:
    """Fonction qui centre et réduit d'après les seules lignes d'apprentissage."""
    mean = X_train.mean(axis=0)
    constant = np.ptp(X_train, axis=0) == 0  # une telle colonne n'apprend rien : elle vaudra 0
    scale = np.where(constant, np.inf, X_train.std(axis=0))
    return lambda X: (X - mean) / scale


def chronology(label: str) -> tuple:
    """Clé de tri d'une promotion : l'année d'abord, puis les autres nombres, puis le texte."""
    return re.findall(r"\d{4}", label), [int(n) for n in re.findall(r"\d+", label)], label


def hold_out(y: Array, cohorts: Array | None, rng: np.random.Generator) -> tuple[Array, str]:
    """Masque et description des lignes de test : la dernière promotion, ou un quart au hasard."""
    if cohorts is not None:
        last = max(set(cohorts), key=chronology)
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


def cautious_ridge(Z: Array, y: Array) -> tuple[float, str]:
    """Pénalité et motif : 0 si le maximum de vraisemblance est digne de confiance, 1/n sinon.

    Sur Z standardisé, 1/n revient à une loi a priori N(0, 1) pour chaque coefficient.
    """
    margins = (1 - 2 * y)[:, None] * np.column_stack([np.ones(len(Z)), Z])
    if min(y.sum(), (1 - y).sum()) < 10 * Z.shape[1]:
        return 1 / len(y), "il y a moins de dix admis, ou de dix ajournés, par colonne de notes"
    if np.linalg.matrix_rank(margins) < margins.shape[1]:
        return 1 / len(y), "une colonne est constante ou se déduit des autres"
    # Les classes sont séparables si un θ rend toutes les marges ≥ 0, et certaines > 0.
    best = linprog(-margins.sum(axis=0), A_ub=-margins, b_ub=np.zeros(len(y)), bounds=(-1, 1))
    if best.success and best.fun > -1e-6:
        return 0.0, "le maximum de vraisemblance existe"
    return 1 / len(y), "les classes sont séparables, donc sans maximum de vraisemblance"


def random_folds(n: int, n_folds: int, rng: np.random.Generator) -> list[Array]:
    """Partage au hasard les numéros de n lignes en `n_folds` plis."""
    return np.array_split(rng.permutation(n), n_folds)


def held_out_scores(
    fit: Callable, X: Array, y: Array, ridges: Array, folds: list[Array],
    make_scaler: Callable = standardizer,
) -> Array:  # fmt: skip
    """Score de chaque ligne, pour chaque pénalité, par un modèle appris sans le pli de la ligne."""
    scores = np.empty((len(ridges), len(y)))
    for fold in folds:
        X_train, y_train = np.delete(X, fold, axis=0), np.delete(y, fold)
        scale = make_scaler(X_train)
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
