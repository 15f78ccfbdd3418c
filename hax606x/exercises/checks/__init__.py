"""Les tests de l'édition à compléter : `check_f` teste la fonction f.

Chacun est recopié dans le notebook, avec les fonctions de son module qu'il appelle.
Il ne dispose donc que des noms qu'importe `toolkit.py`, et ne contient que des
nombres, jamais la solution. Les fonctions auxiliaires commencent par un tiret bas,
pour ne prendre aucun nom à l'étudiant.
"""
