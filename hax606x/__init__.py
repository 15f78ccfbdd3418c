"""Ce qui entoure les deux TP : figures, fichiers de notes, exercices, rendu et commandes."""
