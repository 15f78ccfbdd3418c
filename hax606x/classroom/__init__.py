"""De l'archive de Moodle à nbgrader, et de nbgrader à Moodle."""
