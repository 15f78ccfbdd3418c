PYTHON ?= python3
BIN = .venv/bin

.PHONY: lab test notebooks bench

# --allow-root is for containers, where root is the only user.
lab: .venv/requirements.done
	$(BIN)/jupyter lab --allow-root tp_final_HAX606X_Prenom_Nom.ipynb

test: .venv/test.done
	$(BIN)/pytest

notebooks: .venv/requirements.done
	$(BIN)/python -m hax606x sync --execute

bench: .venv/bench.done
	$(BIN)/python -m benchmarks.run

.venv/requirements.done: requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet "pip>=25.1"
	$(BIN)/python -m pip install -r requirements.txt
	touch $@

# One dependency group of pyproject.toml.
.venv/%.done: pyproject.toml .venv/requirements.done
	$(BIN)/python -m pip install --quiet --group $*
	touch $@
