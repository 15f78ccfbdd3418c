"""Les tests des listes de pas, de la graine et du point de départ."""

from typing import Any

import numpy as np

from hax606x.exercises.toolkit import FunctionCheck


def _check_500_steps(test: FunctionCheck, expected: dict, *settings: Any) -> None:
    """Avec les réglages du sujet, les pas de quelques itérations."""
    test.context = ", comme pour le tracé"
    steps = test.numbers(test.call(500, *settings), "pas")
    test.require(len(steps) == 500, f"{len(steps)} pas, au lieu de 500")
    for i, step in expected.items():
        test.equal(f"pas de l'itération {i}", steps[i], step)


def check_constant_schedule(test: FunctionCheck) -> None:
    test.equal("pas", test.call(3, 0.37), [0.37, 0.37, 0.37])
    test.equal("pas", test.call(5, 0.02), [0.02, 0.02, 0.02, 0.02, 0.02])
    _check_500_steps(test, {0: 0.001, 499: 0.001}, 0.001)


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
    steps = {99: 0.1, 100: 0.01, 300: 0.0001, 499: 0.00001}
    _check_500_steps(test, steps, 0.1, 10, [100, 200, 300, 400])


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
    _check_500_steps(test, {250: 0.0505, 499: 0.001001}, 0.001, 0.1)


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
    _check_500_steps(test, {50: 0.0505, 401: 0.099976}, 0.001, 0.1, 100)


def check_name_length(test: FunctionCheck) -> None:
    test.equal("longueur", test.call("Abc", "Défg"), 7)
    mistakes = {
        "les espaces ne comptent pas": 13,
        "les espaces du nom ne comptent pas non plus": 12,
        "les espaces du prénom ne comptent pas non plus": 11,
    }
    length = test.call("Ab Cde", "f Gh Ij")
    test.equal("longueur", length, 10, mistakes)
    test.require(isinstance(length, int | np.integer), "une graine est un entier")
    mistakes = {
        "seules les espaces sont ôtées ; un tiret compte": 7,
        "seules les espaces sont ôtées ; un tiret ou une apostrophe comptent": 8,
    }
    test.equal("longueur", test.call("Ab-Cd", "e'Fg"), 9, mistakes)


def check_random_start(test: FunctionCheck) -> None:
    # Les deux générateurs de numpy conviennent, et ne donnent pas le même point.
    cases = [
        (7, [-4.338603, 2.866368], [1.280978, 4.067469]),
        (12, [-3.541372, 2.458109], [-2.551558, 4.57475]),
    ]
    for seed, legacy, modern in cases:
        point = test.numbers(test.call(seed), "point")
        again = test.numbers(test.call(seed), "point")
        test.require(test.matches(again, point), "une graine doit redonner son point")
        in_unit_square = np.add(legacy, 5.12) / 10.24
        mistakes = {"le point est tiré dans [0, 1]²": in_unit_square}
        if not test.matches(point, modern):
            test.equal("point", point, legacy, mistakes)
