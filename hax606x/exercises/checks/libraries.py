"""Les tests des appels à scipy et à torch."""

import numpy as np

from hax606x.exercises.toolkit import FunctionCheck


def check_run_scipy(test: FunctionCheck) -> None:
    test.advice["qui appelle rastrigin.*A='BFGS'"] = (
        "le troisième argument de minimize n'est pas la méthode, et celle-ci est "
        "prise pour A ; écrivez method=method"
    )
    # Chaque départ est au bord d'un minimum local. La méthode se reconnaît aux champs
    # qu'elle est seule à remplir.
    cases = [
        (np.array([1.89, -0.96]), "BFGS", [1.89683, -0.95105, 4.75224], ["hess_inv"]),
        ((-0.94, 2.81), "Nelder-Mead", [-0.95105, 2.82237, 9.47799], ["final_simplex"]),
        ((-0.94, 2.81), "CG", [-0.95105, 2.82237, 9.47799], []),
        ((-1, 1), "BFGS", [-0.95105, 0.95105, 1.90284], ["hess_inv"]),
    ]
    for start, method, expected, own_fields in cases:
        result = test.call(start, method)
        test.require(
            hasattr(result, "fun") and hasattr(result, "nfev"),
            f"il faut renvoyer tout le résultat de scipy, et non {test.show(result)}",
        )
        fields = [key for key in ("hess_inv", "final_simplex") if hasattr(result, key)]
        test.require(fields == own_fields, f"ce résultat ne vient pas de {method}")
        test.equal("x, y et f", np.append(result.x, result.fun), expected, atol=1e-3)


def check_run_torch(test: FunctionCheck) -> None:
    try:
        import torch
    except (ImportError, OSError):
        test.refuse("torch n'est pas installé ici. Il ne sert qu'à cette question.")

    test.advice |= {
        r"(qui appelle rastrigin|numpy\(\).*np\.cos\(|numpy.* 'backward')": (
            "numpy ne sait pas dériver ; réécrivez f dans run_torch, avec torch.cos"
        ),
        r"numpy\(\) on Tensor that requires grad": (
            "vos points portent encore leur gradient ; rangez point.tolist(), ou "
            "point.detach().clone()"
        ),
        "floating point.* can require gradients": (
            "un tenseur d'entiers n'a pas de gradient ; créez-le avec dtype=dtype"
        ),
    }
    start = (0.37, -1.21)
    expected = [
        start,
        [0.300837, -1.099425],
        [0.215465, -1.023068],
        [0.130097, -0.984671],
    ]
    summed = [*expected[:2], [0.146302, -0.912493], [-0.076985, -0.744517]]
    mistakes = {
        "le départ manque": expected[1:],
        "le point ne bouge pas ; avez-vous appelé backward et step ?": [start] * 4,
        "vos points partagent la mémoire du tenseur ; copiez-les": [expected[3]] * 4,
        "torch ne sait pas dériver math.cos ; prenez torch.cos": [
            np.multiply(start, 0.974**k) for k in range(4)
        ],
        "les gradients s'additionnent d'une itération à l'autre": summed,
    }
    for dtype in (torch.float64, torch.float32):
        path = test.call(torch.optim.SGD, start, 0.013, 3, dtype)
        test.equal("points", path, expected, mistakes)
        moved = test.numbers(path, "points")[1:]
        is_single = np.array_equal(moved, moved.astype(np.float32))
        test.require(
            is_single == (dtype == torch.float32), f"le calcul n'est pas en {dtype}"
        )

    expected = [
        [-2.58, 0.83],
        [-2.54, 0.87],
        [-2.505752, 0.89384],
        [-2.475339, 0.910034],
        [-2.447857, 0.921511],
    ]
    forgetful = [[-2.58 + move, 0.83 + move] for move in (0, 0.04, 0.08, 0.12, 0.16)]
    mistakes = {"l'optimiseur perd sa mémoire ; créez-le une seule fois": forgetful}
    path = test.call(torch.optim.RMSprop, (-2.58, 0.83), 0.004, 4, torch.float64)
    test.equal("points", path, expected, mistakes)

    test.context = ", comme à la question 6"
    path = test.call(torch.optim.SGD, (-1, 1), 0.1, 100, torch.float32)
    path = test.numbers(path, "points")
    test.require(len(path) == 101, f"{len(path)} points, au lieu de 101")
    # La suite est chaotique : seul son début est le même sur toutes les machines.
    test.equal("points", path[:3], [[-1, 1], [-0.8, 0.8], [-1.237566, 1.237566]])
