"""What students write, as edits of the worked functions."""

import pytest
from desk import BODY, RESULT

ACCUMULATE = "            mean_square = decay * mean_square + (1 - decay) * g**2\n"
STEP = "            theta = theta - lr * g / np.sqrt(mean_square + smoothing)\n"
ROOT = "np.sqrt(mean_square + smoothing)"
PAIR = "np.array(iterates), np.array(values)"
NORM = "np.linalg.norm(g) <= eps"
SPLIT = "np.array_split(shuffled_rows, n_batches)"
BY_SIZE = "np.array_split(shuffled_rows, range(n_batches, 41, n_batches))"
BATCH = "[array.take(block, axis=0) for array in data]"
SIZE = "int(np.ceil(len(shuffled_rows) / n_batches))"
B_SLICES = f"[shuffled_rows[b * {SIZE} :][: {SIZE}] for b in range(n_batches)]"
BY_CEILING = f"np.split(shuffled_rows, range({SIZE}, len(shuffled_rows), {SIZE}))"
ROW_BY_ROW = "np.mean([grad(theta, *[a[[i]] for a in data]) for i in block], axis=0)"
GDA_STOP = "np.linalg.norm(x_next - x) <= eps and np.linalg.norm(y_next - y) <= eps"
FLOAT_ONLY = "requires_grad=True).to(dtype).detach().requires_grad_()"
LOSS = "torch.sum(1 + point**2 - torch.cos(2 * torch.pi * point))"
NESTEROV = """\
        look_ahead = theta - momentum * velocity
        velocity = momentum * velocity + lr * grad(look_ahead)
        theta = theta - velocity
"""
AS_IN_TORCH = """\
        velocity = momentum * velocity + grad(theta)
        theta = theta - lr * (grad(theta) + momentum * velocity)
"""
STEP_OUTSIDE = """\
        velocity = momentum * velocity + grad(theta - lr * momentum * velocity)
        theta = theta - lr * velocity
"""

# Whole bodies, which take the place of BODY.
IN_A_TABLE = """\
    path = np.zeros((len(lr_scheduler_values) + 1, 2))
    path[0] = x_init
    for i, lr in enumerate(lr_scheduler_values):
        if np.linalg.norm(grad(path[i])) <= eps:
            break
        path[i + 1] = path[i] - lr * grad(path[i])
    return path, [f(point) for point in path]
"""
BY_COORDINATE = """\
    x = np.array(x_init)
    iterates = [x.copy()]
    for lr in lr_scheduler_values:
        g = grad(x)
        if np.linalg.norm(g) <= eps:
            break
        x[0] = x[0] - lr * g[0]
        x[1] = x[1] - lr * g[1]
        iterates.append(x.copy())
    return iterates, [f(point) for point in iterates]
"""
GDA_IN_A_TABLE = """\
    X = np.array([x_init] * (maxiter + 1))
    Y = np.array([y_init] * (maxiter + 1))
    for k in range(maxiter):
        X[k + 1] = project(X[k] - lr * grad_x(X[k], Y[k]))
        Y[k + 1] = project(Y[k] + lr * grad_y(X[k], Y[k]))
        if max(np.linalg.norm(X[k + 1] - X[k]), np.linalg.norm(Y[k + 1] - Y[k])) < eps:
            break
    return X[: k + 2], Y[: k + 2]
"""
ALT_IN_A_TABLE = GDA_IN_A_TABLE.replace("grad_y(X[k]", "grad_y(X[k + 1]")
GDA_IN_PLACE = """\
    x, y = np.array(x_init, dtype=float), np.array(y_init, dtype=float)
    xs, ys = [x.copy()], [y.copy()]
    for _ in range(maxiter):
        slope_x, slope_y = grad_x(x, y), grad_y(x, y)
        x -= lr * slope_x
        y += lr * slope_y
        x, y = project(x), project(y)
        xs.append(x.copy())
        ys.append(y.copy())
        if np.linalg.norm([x - xs[-2], y - ys[-2]]) <= eps:
            break
    return xs, ys
"""
STACKED = """\
    point = torch.tensor(start, dtype=dtype, requires_grad=True)
    return torch.stack([point.clone() for _ in range(n_iter + 1)])
"""
LITERAL_LOSS = """\
    p = probability(theta[0] + X @ theta[1:])
    return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))
"""

# For each function: what is right, what replaces it, and what the check then says.
MISTAKES = {
    ("exam", "rastrigin"): [
        ("y**2", "y", "attendu 7.203472, obtenu 4.529372"),
        ("np.cos", "__import__('math').cos", "prenez np.cos"),
        ("2 * A + ", "", "le terme 2A manque"),
        ("2 * np.pi * ", "", "2π manque"),
        ("point, A", "x, y, A", "ses paramètres ont changé"),
        ("return ", "", "renvoie None"),
        ("x**2", "(x ^ 2)", r"la puissance s'écrit \*\*"),
        ("x**2", "float(x) ** 2", "comme pour un tracé"),
        ("np.cos", "cos", "NameError .* à la ligne « return 2 .* faute de frappe"),
    ],
    ("exam", "rastrigin_grad"): [
        ("point + 2", "point - 2", "dérivée de −cos"),
        ("2 * np.pi * A", "A", "un facteur"),
        (" * A", "", "celui de A = 1"),
        ("point = np.asarray", "point *= 2 #", "modifie sur place"),
    ],
    ("exam", "run_scipy"): [
        ("method=method", 'method="BFGS"', "ne vient pas de Nelder-Mead"),
        ("rastrigin_grad)", "rastrigin_grad).x", "tout le résultat"),
        (
            "method=method, jac=rastrigin_grad",
            "method",
            "method=method, à la ligne « r",
        ),
    ],
    ("exam", "run_torch"): [
        ("optimizer.step()", "pass", "backward et step"),
        (
            LOSS,
            "sum(1 + t**2 - __import__('math').cos(2 * np.pi * t) for t in point)",
            "prenez torch.cos",
        ),
        ("loss.backward()", "pass", "backward et step"),
        ("optimizer.zero_grad()", "pass", "s'additionnent"),
        ("point.tolist()", "point.detach().numpy()", "partagent la mémoire"),
        ("point.tolist()", "point", "portent encore leur gradient .*detach"),
        (LOSS, "rastrigin(point)", "dériver ; réécrivez f .*qui appelle rastrigin"),
        (LOSS, "rastrigin(point.detach())", "avec torch.cos"),
        ("torch.cos", "np.cos", "avec torch.cos"),
        (BODY, STACKED, "portent encore leur gradient .*detach"),
        ("dtype=dtype", "dtype=torch.float32", "pas en torch.float64"),
        ("dtype=dtype", "dtype=torch.float64", "pas en torch.float32"),
        ("optimizer.step()", "optimizer_class([point], lr).step()", "sa mémoire"),
    ],
    ("exam", "gradient_descent"): [
        (PAIR, "x", "deux suites"),
        (PAIR, "map(np.array, [[x, 1], values])", "résultat inattendu"),
        (PAIR, "values, iterates", "les itérés d'abord"),
        (PAIR, "iterates, values[1:]", "4 et 3 termes"),
        (", *,", ", maxiter, *,", "ses paramètres ont changé"),
        ("x = x - lr", "x -= lr", "un même tableau"),
        ("x - lr", "x + lr", "f monte"),
        ("iterates = [x]", "iterates = []", "le départ manque"),
        (NORM, "g @ g <= eps", "les 30 pas"),
        (NORM, "abs(g).max() <= eps", "les 30 pas"),
        (NORM, "False", "elle continue"),
        ("for lr in lr_scheduler_values", "while (lr := 0) == 0", "sans fin"),
        (BODY, IN_A_TABLE, "s'arrête bien, mais renvoie aussi"),
    ],
    ("exam", "multistep_schedule"): [
        (">=", ">", "trop tard"),
        ("i >= ", "i + 1 >= ", "trop tôt"),
        ("/=", "*=", "multiplié"),
        ("/= factor", "= lr_max / factor", "se cumuler"),
    ],
    ("exam", "cosine_schedule"): [
        (" / 2", "", "½ manque"),
        (" * np.pi", "", "π manque"),
        ("/ n_iter", "/ (n_iter - 1)", "N − 1, et non N"),
        ("arange(n_iter)", "arange(1, n_iter + 1)", "et non de 1 à N"),
        ("arange(n_iter)", "arange(n_iter + 1)", "un pas de trop"),
    ],
    ("exam", "name_length"): [
        ("last_name.split()", "[last_name]", "espaces du nom"),
        ('"".join(words)', '"".join(words).replace("-", "")', "un tiret"),
        ('"".join(words)', '"".join(filter(str.isalpha, "".join(words)))', "un tiret"),
    ],
    ("exam", "random_start"): [
        ("np.random.seed(seed)", "pass", "redonner son point"),
        ("-5.12, 5.12, ", "", r"dans \[0, 1\]"),
    ],
    ("exam", "sim_gda"): [
        ("grad_y(x, y)", "grad_y(x_next, y)", "le nouveau x"),
        ("y + lr", "y - lr", "y doit monter"),
        ("x, y = x_next, y_next", "x = x_next", "rang 2 : attendu"),
        ("eps and", "eps or", "1 pas au lieu de 6"),
        (GDA_STOP, "True", "attendu 4 termes, obtenu 2"),
        (BODY, GDA_IN_A_TABLE.replace("[: k + 2]", ""), "s'arrête bien"),
        ("project(", "(", "project doit s'appliquer"),
    ],
    ("exam", "alt_gda"): [
        ("grad_y(x_next, y)", "grad_y(x, y)", "l'ancien x"),
        ("y + lr", "y - lr", "y doit monter"),
        ("x, y = x_next, y_next", "y = y_next", "rang 2 : attendu"),
        ("grad_y(x_next,", "grad_y(x - lr * grad_x(x, y),", "déjà projeté"),
    ],
    ("exam", "grad_p"): [("R @", "R.T @", "mauvais indice")],
    ("exam", "grad_q"): [("R.T", "R", "mauvais indice"), ("R.T", "-R", "antisym")],
    ("exam", "softmax"): [(RESULT, "list({})", "tableau numpy")],
    ("exam", "play"): [
        ("= gda(", "= sim_gda(", "n'appelle pas"),
        (", project=project", "", "recevoir project"),
        ("project=project", "project", "écrivez project=project"),
        ("return grad_q", "return -grad_q", "qui maximise"),
        ("return ps, qs", "return qs, ps", "les p d'abord"),
        ("q_init, p_init, lr", "p_init, q_init, lr", "p_init pour x"),
        ("= gda(", "= [[q_init], [p_init]]  # ", "n'appelle pas"),
    ],
    ("lab", "beale"): [("t2**3", "t2", "attendu 3.795486")],
    ("lab", "beale_grad"): [("(t2**2 - 1)", "(1 - t2**2)", "attendu")],
    ("lab", "nesterov"): [
        ("grad(look_ahead)", "grad(theta)", "point anticipé"),
        (NESTEROV, AS_IN_TORCH, "la forme de torch"),
        (NESTEROV, STEP_OUTSIDE, "entrer dans la vitesse"),
        (NESTEROV, STEP_OUTSIDE.replace("lr * mom", "mom"), "entrer dans la vitesse"),
        ("momentum * ", "0.9 * ", "quel que soit momentum"),
    ],
    ("lab", "sgd"): [
        ("f(point, *data)", "f(point, *batch)", "valeurs de f : attendu"),
        ("*batch", "*data", "sur tout data"),
        (SPLIT, BY_SIZE, "et non leur taille"),
        ("rng.permutation", "np.arange", "les mêmes à chaque époque"),
        ("rng.permutation", "np.random.permutation", "venir de rng"),
        ("rng.permutation(", "rng.integers(41, size=", "une fois, et une seule"),
        ("array.take", "rng.permutation(array).take", "les mêmes lignes"),
        (SPLIT, B_SLICES, "un bloc vide"),
        (
            "permutation(len(data[0]))",
            "permutation(len(data))",
            r"len\(data\[0\]\) lignes",
        ),
        (SPLIT, BY_CEILING, "22 pas en deux époques, au lieu de 24"),
        ("lr * grad", "lr / len(block) * grad", "déjà la moyenne"),
        ("grad(theta, *batch)", ROW_BY_ROW.replace("mean", "sum"), "la somme"),
        (
            "grad(theta, *batch)",
            ROW_BY_ROW.replace("[[i]]", "[i]"),
            "un bloc de lignes",
        ),
        ("grad(theta, *data)", "grad(theta, *batch)", "les 30 pas"),
        (" and np.linalg.norm(grad(theta, *data)) <= eps", "", "les 30 pas"),
    ],
    ("lab", "rmsprop"): [
        (ACCUMULATE + STEP, STEP + ACCUMULATE, "l'ordre du sujet"),
        ("np.sqrt(mean_square + ", "(np.sqrt(mean_square) + ", "sous la racine"),
        (ROOT, "(np.sqrt(mean_square) + 1e-8)", "sous la racine"),
        (ROOT, "(np.sqrt(mean_square) + 1e-4)", "hors de la racine"),
        ("f(point, *data)", "f(point, *batch)", "valeurs de f : attendu"),
        (SPLIT, B_SLICES, "un bloc vide"),
        ("g**2", "g @ g", "chaque coordonnée"),
        ("append(theta)", "append(theta); mean_square *= 0", "de zéro"),
    ],
    ("lab", "probability"): [("exp(score)", "exp(-score)", "signe du sujet")],
    ("lab", "logistic_loss"): [
        ("(1 - y)", "y", "échangés"),
        (".mean()", ".sum()", "la somme"),
        ("w @ w", "theta @ theta", "la constante"),
    ],
    ("lab", "logistic_grad"): [
        ("y - probability(b + X @ w)", "probability(b + X @ w) - y", "p décroît"),
        ("y - probability(b + X @ w)", "probability(-b - X @ w) - y", "échangés"),
        (" / len(y)", "", "la somme"),
    ],
}


# Right formulas, which would still give a false result or a crash in the worked runs.
BLOCK_TRAPS = [
    ("iterates = [theta]", "iterates, (X, y) = [theta], data", "qu'un tableau"),
    (BATCH, "[list(array[block]) for array in data]", "tableau numpy"),
]
TRAPS = {
    ("exam", "rastrigin_grad"): [(RESULT, "list({})", "tableau numpy")],
    ("exam", "gradient_descent"): [
        (BODY, BY_COORDINATE, "tronqués à des entiers"),
        ("x - lr * g", "np.clip(x - lr * g, -5.12, 5.12)", "sortir du carré"),
    ],
    ("exam", "sim_gda"): [
        (BODY, GDA_IN_A_TABLE, "tronqués à des entiers"),
        (BODY, GDA_IN_PLACE, "dernier itéré .* question 19"),
        ("[x], [y]", "[list(x)], [list(y)]", "simples nombres"),
    ],
    ("exam", "alt_gda"): [(BODY, ALT_IN_A_TABLE, "tronqués à des entiers")],
    ("exam", "grad_p"): [(RESULT, "list({})", "tableau numpy")],
    ("exam", "play"): [("project=project", "project=project, maxiter=2", "trop tôt")],
    ("exam", "run_torch"): [
        ("dtype=dtype, requires_grad=True)", FLOAT_ONLY, "tenseur d'entiers"),
    ],
    ("lab", "gradient_descent"): [
        ("grad(theta)", "grad(list(theta))", "tableau numpy"),
        ("np.linalg.norm", "__import__('scipy').linalg.norm", "accepte l'infini"),
        ("f(point) for", "float(f(np.atleast_1d(point))) for", "np.sum"),
        ("g = grad(theta)", "g = grad(theta); f'{f(theta + [0]):.4f}'", "np.sum"),
    ],
    ("lab", "beale_grad"): [(RESULT, "list({})", "tableau numpy")],
    ("lab", "sgd"): BLOCK_TRAPS,
    ("lab", "rmsprop"): BLOCK_TRAPS[:1],
    ("lab", "logistic_loss"): [(BODY, LITERAL_LOSS, "NaN .*np.logaddexp")],
    ("lab", "logistic_grad"): [(RESULT, "list({})", "tableau numpy")],
}

# Other ways to write a right function.
GDA_STYLES = [
    (GDA_STOP, "np.linalg.norm(x_next - x) + np.linalg.norm(y_next - y) <= eps"),
    (GDA_STOP, "np.linalg.norm([x_next - x, y_next - y]) <= eps"),
    ("dtype=float)", "dtype=float, ndmin=1)"),
]
BLOCK_STYLES = [
    ("grad(theta, *batch)", ROW_BY_ROW),
    ("grad(theta, *data)", ROW_BY_ROW.replace("block", "shuffled_rows")),
    ("barely_moved and ", ""),
    ("iterates[-1]) <= eps", "iterates[-1]) < lr * eps"),
    (SPLIT, "[shuffled_rows[b::n_batches] for b in range(n_batches)]"),
]
RIGHT = {
    ("exam", "gradient_descent"): [
        (BODY, BY_COORDINATE.replace("x_init)", "x_init, dtype=float)")),
        (BODY, IN_A_TABLE.replace("break", "path = path[: i + 1]; break")),
        (PAIR, "iterates, values"),
    ],
    ("exam", "multistep_schedule"): [
        (", dtype=float", ""),
        ("in milestones", "in milestones + []"),
    ],
    ("exam", "sim_gda"): [
        *GDA_STYLES,
        (BODY, GDA_IN_A_TABLE.replace("+ 1))", "+ 1), dtype=float)")),
    ],
    ("exam", "alt_gda"): GDA_STYLES,
    ("lab", "gradient_descent"): [("dtype=float)", "dtype=float, ndmin=1)")],
    ("lab", "nesterov"): [("grad(theta)", "grad(theta - momentum * velocity)")],
    ("lab", "sgd"): BLOCK_STYLES,
    ("lab", "rmsprop"): BLOCK_STYLES,
    ("lab", "logistic_loss"): [
        (" + ridge / 2 * (w @ w)", ""),
        (BODY, LITERAL_LOSS.replace("[1:])", "[1:]).clip(1e-15, 1 - 1e-15)")),
    ],
    ("lab", "logistic_grad"): [(" + ridge * w", "")],
}


def cases(table):
    """The rows of a table, as (sheet, name, *row)."""
    return [
        pytest.param(*key, *row, id=f"{key[0]}-{key[1]}-{number}")
        for key, rows in table.items()
        for number, row in enumerate(rows)
    ]
