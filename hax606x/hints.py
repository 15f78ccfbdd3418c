"""Les cellules propres à l'édition à compléter. Recopiées dedans, elles la laissent autonome."""

SHORT_ERRORS = """\
# Ce qui reste à compléter s'annonce en une ligne
def say_what_is_missing(shell, kind, error, traceback, tb_offset=None):
    if getattr(error, "name", None) in ("schedules", "seed", "x_init"):
        error.args = (f"{error.name} vient d'une question précédente, à compléter ou à exécuter",)
    if "à compléter" in str(error):
        error._render_traceback_ = lambda: [str(error)]
    shell.showtraceback()


get_ipython().set_custom_exc((NotImplementedError, NameError), say_what_is_missing)"""

# Les tests des petites fonctions, dont le corrigé montre directement le résultat.
EXTRA_CHECKS = {
    "run_scipy": """\
assert hasattr(run_scipy((0.1, 0.1), "BFGS"), "nfev"), "Renvoyez tout le résultat de scipy."
assert "final_simplex" in run_scipy((0.1, 0.1), "Nelder-Mead"), "Transmettez `method` à scipy."
assert abs(run_scipy((0.9, 0), "Nelder-Mead").fun - 0.951) < 1e-3, "Partez de `start`, avec A = 1."\
""",
    "run_torch": """\
visited = np.array(run_torch(torch.optim.SGD, (0.25, -0.4), 0.01, 2, torch.float64))
assert visited.shape == (3, 2), "Il faut le départ, puis un point par itération."
assert np.any(visited[1] != visited[2]), "Vos points partagent la mémoire du tenseur : copiez-les."
assert np.allclose(visited[1], [0.182168, -0.355068]), "Revoyez la fonction, ou le pas."
assert np.allclose(visited[2], [0.121314, -0.298337]), "torch additionne les gradients successifs."\
""",
    "constant_schedule": """\
assert list(constant_schedule(3, 0.5)) == [0.5, 0.5, 0.5], "Il faut un pas par itération."\
""",
    "cosine_restart_schedule": """\
waves = list(cosine_restart_schedule(5, 1, 5, 3))
assert len(waves) == 5, "Il faut n_iter pas, même si le dernier cycle est incomplet."
assert np.allclose(waves, [5, 4, 2, 5, 4]), "Chaque cycle repart de lr_max, dès son premier pas."\
""",
    "name_length": """\
assert name_length("Ab Cd", "Efg") == 7, "Les espaces ne comptent pas, même dans un prénom."\
""",
    "random_start": """\
draws = np.array([random_start(k) for k in range(200)])
assert np.array_equal(draws[7], random_start(7)), "Une même graine doit redonner le même point."
assert draws.shape == (200, 2) and np.any(draws[:, 0] != draws[:, 1]), "Tirez deux coordonnées."
assert -5.12 <= draws.min() < -4 and 4 < draws.max() <= 5.12, "Tirez dans tout le carré."\
""",
}
