PYTHON ?= python3
BIN = .venv/bin
DIR = .
exercices: DIR = exercices
# Passed through the environment, so that the shell takes any folder name as text.
export FOLDER = $(value DIR)

# JupyterLab starts in the folder that it shows, and so do its terminals. They get the venv's
# python and hax606x: it leads the PATH, and no start-up file reorders it.
# --allow-root is for containers, where root is the only user.
LAB = PATH="$$PWD/$(BIN):$$PATH" && cd -- "$$FOLDER" && jupyter lab --allow-root \
	--ServerApp.terminado_settings='{"shell_command": ["bash", "--norc"]}'

AUTOSAVE = .venv/share/jupyter/lab/settings/overrides.d/hax606x.json

MARKING = .venv/correction

.PHONY: lab exercices correction test notebooks bench

lab: $(AUTOSAVE)
	$(LAB)

exercices: $(AUTOSAVE)
	$(BIN)/python -m hax606x init --exercices -- "$$FOLDER"
	$(LAB)

correction: $(MARKING)/done
	@echo "Dans chaque terminal où vous corrigez, tapez d'abord : . $(MARKING)/bin/activate"

# A notebook's cells must stay on one worker, in order.
test: .venv/test.done
	$(BIN)/pytest -n 2 --dist loadfile

notebooks: .venv/sync.done
	$(BIN)/python -m hax606x sync --execute

bench: .venv/bench.done $(MARKING)/done
	$(BIN)/python -m benchmarks.run
	$(MARKING)/bin/python -m benchmarks.classroom

# `rendu` reads the saved file, so this venv's JupyterLab saves every 5 s rather than every 120.
$(AUTOSAVE): .venv/requirements.done
	mkdir -p $(@D)
	echo '{"@jupyterlab/docmanager-extension:plugin": {"autosaveInterval": 5}}' > $@

# A .venv that already runs a recent Python is kept, with the torch that the user put there.
RECENT = -c 'import sys; sys.exit(sys.version_info < (3, 11))'
.venv/requirements.done: requirements.txt
	@$(BIN)/python $(RECENT) 2>/dev/null || { \
	  $(PYTHON) $(RECENT) || { echo "Il faut Python 3.11 ou plus récent, ce que « $(PYTHON) »" \
	    "n'est pas. Installez-le, puis relancez ainsi : make $(MAKECMDGOALS) PYTHON=python3.11" >&2; \
	    exit 1; }; \
	  $(PYTHON) -m venv --clear .venv; }
	@$(BIN)/python -m pip --version >/dev/null || $(BIN)/python -m ensurepip
	$(BIN)/python -m pip install --quiet "pip>=25.1"
	$(BIN)/python -m pip install --editable .
	touch $@

# nbgrader gets a venv of its own, out of sight of `make lab`. That venv borrows the libraries of
# .venv, torch included, and what they installed for Jupyter.
PACKAGES = -c 'import sysconfig; print(sysconfig.get_path("purelib"))'
$(MARKING)/done: pyproject.toml .venv/requirements.done
	$(BIN)/python -m venv --clear --without-pip $(MARKING)
	$(BIN)/python $(PACKAGES) > "$$($(MARKING)/bin/python $(PACKAGES))/borrowed.pth"
	mkdir -p $(MARKING)/share/jupyter
	cd $(MARKING)/share/jupyter && for name in kernels lab nbconvert; do \
	  ln -s ../../../share/jupyter/$$name; done
	$(MARKING)/bin/python -m pip install --quiet --editable ".[correction]"
	touch $@

# One dependency group of pyproject.toml.
.venv/%.done: pyproject.toml .venv/requirements.done
	$(BIN)/python -m pip install --quiet --group $*
	touch $@
