"""Ce qui entoure les deux TP : figures, fichiers de notes, rendu et ligne de commande."""
