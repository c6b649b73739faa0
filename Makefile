# Each target installs what it needs: Python packages into .venv, programs into the system or .tools.
# PYTHON=... names the interpreter; without it, one of 3.11 or later is looked for.
BIN := .venv/bin
SHELL_SCRIPTS := .ci/run shell/*.sh shell/*.bash scripts/*
# Where the machine allows namespaces, tests see none of its other processes.
ISOLATED = $(shell scripts/isolated true 2>/dev/null && echo scripts/isolated)
PYTEST = $(ISOLATED) $(BIN)/pytest -n 3
EVERYDAY = -m "not (agents or desktop or release or soak)"
WITHOUT_TESTS_OF_STAND_INS = --ignore tests/herdr/test_contract.py --ignore tests/terminals/test_stages.py

.PHONY: demo test test-macos lint lint-workflow test-agents test-other-agents test-herdr test-terminals test-tmux-versions test-release soak bench test-programs always

demo: $(BIN)/selfid
	@scripts/install-programs tmux
	@$(BIN)/selfid demo

test: lint test-programs
	$(PYTEST) $(EVERYDAY)

test-macos: test-programs .venv/lowest/installed
	SELFID_TEST_MACOS=1 $(ISOLATED) .venv/lowest/bin/pytest -n 3 $(EVERYDAY) $(WITHOUT_TESTS_OF_STAND_INS)

lint: .venv/dev-tools
	@scripts/install-programs shellcheck
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	shellcheck $(SHELL_SCRIPTS)

lint-workflow:
	@scripts/install-from-conda actionlint 1.7.12
	.tools/actionlint-1.7.12/bin/actionlint .github/workflows/*.yml

test-agents: test-programs
	@scripts/install-programs bwrap socat npm
	@scripts/install-agents
	scripts/isolated $(BIN)/pytest -n 2 -m "agents and not others"

test-other-agents: test-programs
	@scripts/install-programs npm
	@scripts/install-agents
	@scripts/install-other-agents
	scripts/isolated $(BIN)/pytest -n 2 -m others

test-herdr: test-programs
	@test -x "$$SELFID_TEST_HERDR" || { echo "set SELFID_TEST_HERDR to the path of a herdr binary" >&2; exit 2; }
	@if [ -n "$(ISOLATED)" ]; then scripts/install-programs npm && scripts/install-agents && scripts/install-other-agents; fi
	$(ISOLATED) $(BIN)/pytest -n 2 -m herdr

test-terminals: test-programs
	@scripts/install-programs kitty Xvfb xterm xdotool
	@scripts/install-from-conda zellij 0.43.1 && mkdir -p .tools/bin && ln -sf ../zellij-0.43.1/bin/zellij .tools/bin/
	$(ISOLATED) $(BIN)/pytest -n 2 -m desktop

test-tmux-versions: test-programs
	@set -e; for version in 3.4 3.5a 3.6a; do \
		scripts/install-from-conda tmux $$version; \
		echo "tmux $$version"; \
		SELFID_TEST_TMUX=$(CURDIR)/.tools/tmux-$$version/bin/tmux $(PYTEST) tests/tmux; \
	done
	@scripts/install-from-conda tmux 3.1
	SELFID_TEST_TMUX=$(CURDIR)/.tools/tmux-3.1/bin/tmux $(PYTEST) tests/tmux/test_send_routes.py

test-release: test-programs
	$(BIN)/pytest -m release

soak: test-programs
	$(ISOLATED) $(BIN)/pytest -m soak -s

bench: test-programs
	rm -rf .tools/bench && $(BIN)/python -m venv .tools/bench
	$(BIN)/python -m build --wheel --outdir .tools/bench >/dev/null
	.tools/bench/bin/pip install --quiet --disable-pip-version-check .tools/bench/*.whl libtmux
	@if [ -n "$(ISOLATED)" ]; then scripts/install-programs npm && scripts/install-agents; fi
	$(ISOLATED) $(BIN)/python -m bench $(ONLY)

test-programs: .venv/dev-tools
	@scripts/install-programs tmux screen ps script git zsh fish vim sshd ssh ss tmate

# Checked on every run, since its Python can be too old, or gone after an upgrade.
.venv/pyvenv.cfg: always
	@scripts/make-venv .venv

$(BIN)/selfid: pyproject.toml .venv/pyvenv.cfg
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/dev-tools: $(BIN)/selfid
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@

# Each library at the lowest version that pyproject.toml allows.
.venv/lowest/installed: pyproject.toml .venv/pyvenv.cfg
	$(BIN)/python -m venv --clear .venv/lowest
	sed -n '/^dependencies/,/^]/s/^ *"\([^>]*\)>=\([0-9.]*\).*/\1==\2/p' pyproject.toml >.venv/lowest/versions
	.venv/lowest/bin/pip install --quiet --disable-pip-version-check --editable . --requirement .venv/lowest/versions \
		grimp jsonschema pytest pytest-xdist
	@touch $@
