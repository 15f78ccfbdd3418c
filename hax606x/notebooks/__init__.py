"""Lire, exécuter et écrire les notebooks : init, rendu, html et sync."""
