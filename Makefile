# As requires-python in pyproject.toml.
VERSIONS := 3.13 3.12 3.11
# OFFLINE names a folder that `make offline` wrote. Its wheels suit one version of Python.
ifdef OFFLINE
VERSIONS := $(shell cat "$(OFFLINE)/python-version")
SOURCE := --no-index --find-links "$(OFFLINE)/wheels"
endif
SUITS := -c 'import sys; sys.exit("%d.%d" % sys.version_info[:2] not in sys.argv)' $(VERSIONS) 2>/dev/null
PYTHON ?= $(shell for python in python3 $(VERSIONS:%=python%); do \
	$$python $(SUITS) && echo $$python && exit; done; echo python3)
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --python $(BIN)/python --compile-bytecode --quiet $(SOURCE)
# Where Python may not write bytecode, each of many processes would compile the source again.
COMPILE := $(BIN)/python -m compileall -q clustering shelfsort dags plugins

.DELETE_ON_ERROR:
.PHONY: install demo offline check-offline test lint extras bench lock

install: .venv/installed
ifdef OFFLINE
	$(BIN)/python -m shelfsort.offline install "$(OFFLINE)"

$(BIN)/uv .venv/installed: | check-offline
endif

offline: .venv/installed
	$(BIN)/python -m shelfsort.offline prepare offline

check-offline:
	@cd "$(OFFLINE)" && sha256sum --check --quiet SHA256SUMS || { \
		echo "$(OFFLINE) is not a whole folder from 'make offline'; copy it again." >&2; exit 1; }

demo: install
	SHELFSORT_HOME="$(CURDIR)/.demo" SHELFSORT_DATABASE_URL= SHELFSORT_INBOX= $(BIN)/shelfsort demo

# In file order, so that the long Airflow tests start first, and with one thread a worker.
test: lint
	$(COMPILE)
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder

lint: .venv/test-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# PyTorch, for BERT affinities and sentence-transformers encoders, and S3. Their tests skip otherwise.
extras: .venv/test-installed
	$(BIN)/python -m pip install --quiet -c requirements.txt torch==2.13.0
	$(INSTALL) -c requirements-storage.txt -e ".[bert,encoders,s3]"

# Run some of them with, for example, make bench ONLY="mac ingest".
bench: extras
	$(COMPILE)
	$(INSTALL) -c requirements.txt --group bench
	$(BIN)/python -m benchmarks $(ONLY)

lock: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --no-header --no-annotate --universal --python-version 3.11 \
		pyproject.toml --extra celery -o requirements.txt
	$(BIN)/uv pip compile --quiet --no-header --no-annotate --universal --python-version 3.11 \
		pyproject.toml --extra celery --extra s3 --extra azure --extra gcs \
		-c requirements.txt -o requirements-storage.txt
	$(BIN)/uv pip compile --quiet --no-header --no-annotate --universal --python-version 3.11 \
		--group test -c requirements-storage.txt -o tests/requirements.txt

$(BIN)/uv:
	@$(PYTHON) $(SUITS) || { \
		echo "$(PYTHON) is not one of the Pythons that work here ($(VERSIONS));" \
			"install one, or name it: make PYTHON=/path/to/python" >&2; exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet $(SOURCE) uv==0.13.15

.venv/installed: requirements.txt pyproject.toml | $(BIN)/uv
	$(INSTALL) -r requirements.txt -e .
	touch $@

.venv/test-installed: tests/requirements.txt .venv/installed
	$(INSTALL) -r tests/requirements.txt
	touch $@

# Secrets for docker-compose.yml, and the folder that it mounts.
.env: | home/inbox
	umask 077 && $(PYTHON) -c 'import base64, os, sys; \
		[print(f"{name}={os.urandom(24).hex()}") for name in sys.argv[1:]]; \
		print("FERNET_KEY=" + base64.urlsafe_b64encode(os.urandom(32)).decode())' \
		ADMIN_PASSWORD VIEWER_PASSWORD READER_PASSWORD DATABASE_PASSWORD POSTGRES_PASSWORD \
		REDIS_PASSWORD API_SECRET JWT_SECRET > $@

home/inbox:
	umask 022 && mkdir -p $@
