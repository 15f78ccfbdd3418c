"""Les tests de l'édition à compléter : `check_f` teste la fonction f.

Ils sont recopiés à la suite de `toolkit.py`, et ne disposent donc que des noms qu'il
importe ou définit. Ils ne contiennent que des nombres, jamais la solution. Chacun
finit par appeler la fonction comme le feront les questions suivantes.
"""
