"""L'édition à compléter, et les tests de ses fonctions."""
