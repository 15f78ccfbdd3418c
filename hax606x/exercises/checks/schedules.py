"""Les tests des listes de pas, de la graine et du point de départ."""

import numpy as np

from hax606x.exercises.toolkit import FunctionCheck


def check_constant_schedule(test: FunctionCheck) -> None:
    test.equal("pas", test.call(3, 0.37), [0.37, 0.37, 0.37])
    test.equal("pas", test.call(5, 0.02), [0.02, 0.02, 0.02, 0.02, 0.02])


def check_multistep_schedule(test: FunctionCheck) -> None:
    expected = [0.7, 0.7, 0.28, 0.112, 0.112, 0.112, 0.0448, 0.0448]
    mistakes = {
        "chaque division arrive une itération trop tard": [0.7, *expected[:-1]],
        "chaque division arrive une itération trop tôt": [*expected[1:], 0.0448],
        "les divisions doivent se cumuler": [0.7] * 2 + [0.28] * 6,
        "le pas est multiplié par factor, et non divisé": 0.49 / np.array(expected),
    }
    test.equal("pas", test.call(8, 0.7, 2.5, [2, 3, 6]), expected, mistakes)
    test.equal("pas", test.call(5, 0.9, 4.0, [4]), [0.9, 0.9, 0.9, 0.9, 0.225])


def check_cosine_schedule(test: FunctionCheck) -> None:
    expected = [0.9, 0.833156, 0.658156, 0.441844, 0.266844]
    mistakes = {
        "le facteur ½ manque": [1.6, 1.466312, 1.116312, 0.683688, 0.333688],
        "π manque dans le cosinus": [0.9, 0.893023, 0.872371, 0.838867, 0.793847],
        "l'angle est divisé par N − 1, et non N": [0.9, 0.797487, 0.55, 0.302513, 0.2],
        "i doit aller de 0 à N − 1, et non de 1 à N": [*expected[1:], 0.2],
        "il y a un pas de trop ; i s'arrête à N − 1": [*expected, 0.2],
    }
    test.equal("pas", test.call(5, 0.2, 0.9), expected, mistakes)
    test.equal("pas", test.call(4, 0.03, 0.35), [0.35, 0.303137, 0.19, 0.076863])


def check_cosine_restart_schedule(test: FunctionCheck) -> None:
    # Au redémarrage, on accepte lr_max comme la valeur que donne la formule du sujet.
    cycle = [0.797487, 0.55, 0.302513]
    found = test.numbers(test.call(10, 0.2, 0.9, 4), "pas")
    is_literal = test.matches(found.ravel()[4:5], [0.405025])
    restart = 0.405025 if is_literal else 0.9
    test.equal("pas", found, [0.9, *cycle, restart, *cycle, restart, 0.797487])

    restart = 0.091115 if is_literal else 0.35
    expected = [0.35, 0.319443, 0.239443, 0.140557, 0.060557, restart, 0.319443]
    test.equal("pas", test.call(7, 0.03, 0.35, 5), expected)


def check_name_length(test: FunctionCheck) -> None:
    test.equal("longueur", test.call("Abc", "Défgh"), 8)
    mistakes = {
        "les espaces ne comptent pas": 13,
        "les espaces du nom ne comptent pas non plus": 12,
        "les espaces du prénom ne comptent pas non plus": 11,
    }
    length = test.call("Ab Cde", "f Gh Ij")
    test.equal("longueur", length, 10, mistakes)
    test.require(isinstance(length, int | np.integer), "une graine est un entier")


def check_random_start(test: FunctionCheck) -> None:
    first = test.numbers(test.call(7), "point")
    test.require(
        first.shape == (2,), f"il faut deux nombres, et non {test.show(first)}"
    )
    again = test.call(7)
    test.require(test.matches(again, first), "une graine doit redonner le même point")

    points = test.numbers([test.call(seed) for seed in range(600)], "points")
    test.last_call = "random_start(seed), pour les graines de 0 à 599"
    test.require(np.ptp(points, axis=0).any(), "le point ne dépend pas de la graine")
    test.require(np.ptp(points, axis=1).any(), "les deux coordonnées sont égales")
    low, high = points.min(), points.max()
    test.require(
        -5.12 <= low < -5.02 and 5.02 < high <= 5.12,
        f"les coordonnées vont de {low:.2f} à {high:.2f}, et non de −5.12 à 5.12",
    )
    counts, _ = np.histogramdd(points, bins=3)
    test.require(counts.min() > 35, "les points ne sont pas uniformes dans le carré")
