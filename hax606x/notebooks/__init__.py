"""Lire, exécuter et écrire les notebooks : rendu, html et sync."""
