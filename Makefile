PYTHON ?= python3
BIN := .venv/bin
# The release that the published figures were measured on. ComfyUI's own torch is tested wherever one is found.
TORCH ?= torch==2.13.0
COMFYUI_FOLDER = $(or $(COMFYUI_DIR),$(HOME)/comfy/ComfyUI)
ENCODER = $(or $(SESSION_MEMORY_ENCODER),$(COMFYUI_FOLDER)/models/session_memory/siglip2-base-patch16-224)

.PHONY: demo test lint faults bench bench-taste browser

demo: .venv/.demo
	$(BIN)/python examples/demo.py $(ARGS)

test: lint browser
	$(BIN)/python -m pytest $(ARGS)

lint: .venv/.test node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright
	npx eslint .
	npx prettier --check --log-level warn "{web,types,examples,tests}/**/*.{js,mjs,ts,css,html}"
	npx tsc

faults: .venv/.test
	$(BIN)/python -m pytest tests/faults --full-size $(ARGS)

bench: .venv/.test browser
	$(BIN)/python benchmarks/speed.py $(ARGS)

# RATINGS is a folder of people's ratings, as docs/prediction.md describes it.
bench-taste: .venv/.taste
	$(BIN)/python benchmarks/traits.py
	$(BIN)/python benchmarks/token_estimate.py "$(COMFYUI_FOLDER)"
	$(BIN)/python benchmarks/prose.py benchmarks/data --encoder "$(ENCODER)"
	$(if $(RATINGS),$(BIN)/python benchmarks/people.py "$(RATINGS)" --encoder "$(ENCODER)")
	$(if $(RATINGS),$(BIN)/python benchmarks/head_start.py "$(RATINGS)" --encoder "$(ENCODER)")
	$(BIN)/python benchmarks/closed_loop.py "$(ENCODER)"

# A Chromium on the PATH or in CHROMIUM is used as it is.
browser: .venv/.test
	@[ -n "$$CHROMIUM" ] || command -v chromium || command -v chromium-browser || command -v google-chrome || \
	if [ "$$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release; \
	then apt-get update -qq && apt-get install -y -qq chromium; \
	else $(BIN)/playwright install chromium; fi

.venv/.demo .venv/.test .venv/.taste: pyproject.toml
	[ -x $(BIN)/python ] || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet "$(TORCH)" --editable ".[$(subst .,,$(@F))]"
	touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund
