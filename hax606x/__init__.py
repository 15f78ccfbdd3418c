"""Ce qui entoure les deux TP : figures, notes, exercices et commandes."""
