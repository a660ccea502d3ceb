PYTHON ?= python3
BIN := .venv/bin
DEMO := build/demo
MEETING := $(DEMO)/bundle/meeting
LIVE := build/live
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test lint generate wheel-check fuzz planted bug-rates bench checkers whisper live constraints

demo: .venv/.has-core
	rm -rf $(DEMO)
	$(BIN)/mtp init $(DEMO)/bundle --example
	$(BIN)/mtp import $(MEETING)/product.vtt --output $(DEMO)/artifact.json
	$(BIN)/mtp score $(MEETING)/reference.stm $(DEMO)/artifact.json --output $(DEMO)/score.json
	$(BIN)/mtp notes $(MEETING)/notes.json --transcript $(MEETING)/reference.stm --reference $(MEETING)/true_notes.md --checker lexical
	$(BIN)/mtp report $(DEMO)/bundle/manifest.json --output $(DEMO) --require-verified
	$(BIN)/mtp verify $(DEMO)
	@echo "Open $(CURDIR)/$(DEMO)/meeting-transcription-proof-report.html"

test: demo .venv/.has-test
	$(BIN)/python -m pytest -q --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m contracts.generator --check

generate: .venv/.has-dev
	$(BIN)/python -m contracts.generator

wheel-check:
	PYTHON=$(PYTHON) bash .ci/wheel-check

fuzz: .venv/.has-test
	$(BIN)/python -m pytest -q fuzz --hypothesis-profile=long

planted: .venv/.has-test
	$(BIN)/python -m fuzz.planted

bug-rates: .venv/.has-test
	$(BIN)/python -m fuzz.bug_rates

bench: .venv/.has-bench build/audiomentations/.installed
	$(BIN)/python -m tests.benchmarks $(SUITES)

# How often a checker of notes is right. `semantic` downloads 4 GB, and takes about an hour of one core.
checkers: .venv/.has-test
	OMP_NUM_THREADS=1 $(BIN)/python -m tests.benchmarks.checkers $(or $(CHECKER),semantic) $(SETS)

# This peer pins an older soxr than mtp's, so it cannot share the environment.
build/audiomentations/.installed:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check audiomentations==0.43.1
	@touch $@

# Whisper tiny against base in every default condition: on the shipped scripts, or on AUDIO with its REFERENCE.
whisper: .venv/.has-synth
ifdef AUDIO
	$(BIN)/mtp stress '$(AUDIO)' --reference '$(REFERENCE)' --output build/whisper/suite
else
	$(BIN)/mtp synth builtin --output build/whisper/spoken
	$(BIN)/mtp stress build/whisper/spoken --output build/whisper/suite
endif
	$(BIN)/mtp run build/whisper/suite --system tiny=whisper:tiny --system base=whisper:base \
		--language en --normalize whisper_english --output build/whisper/run

# WhisperLiveKit with Whisper tiny, directly and through a stall, from audio to a signed proof. AUDIO is as for `whisper`.
live: .venv/.has-synth build/whisperlivekit/.installed
	rm -rf $(LIVE)
ifdef AUDIO
	$(BIN)/mtp stress '$(AUDIO)' --reference '$(REFERENCE)' --condition clean --output $(LIVE)/suite
else
	$(BIN)/mtp synth standup --output $(LIVE)/suite
endif
	.ci/with-whisperlivekit build/whisperlivekit 18741 $(BIN)/mtp run $(LIVE)/suite --live --network stall:4 \
		--system WhisperLiveKit=deepgram:tiny@ws://127.0.0.1:18741 --language en --output $(LIVE)/run
	$(BIN)/mtp init $(LIVE)/proof --from $(LIVE)/run
	openssl genpkey -algorithm ed25519 -out $(LIVE)/key.pem
	openssl pkey -in $(LIVE)/key.pem -pubout -out $(LIVE)/public.pem
	$(BIN)/mtp report $(LIVE)/proof/manifest.json --output $(LIVE)/report --require-verified --sign $(LIVE)/key.pem
	$(BIN)/mtp verify $(LIVE)/report --key $(LIVE)/public.pem
	@echo "Open $(CURDIR)/$(LIVE)/run/result.html"

# Its own list of dependencies has torchaudio, which this set-up does not use.
build/whisperlivekit/.installed:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check torch==2.13.0 \
		fastapi faster-whisper librosa python-multipart soundfile tiktoken tqdm uvicorn websockets
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check --no-deps whisperlivekit==0.2.26
	@touch $@

# Needs uv. Unlike a lock file, this names no download host.
constraints:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --no-header --no-annotate \
		--quiet --output-file constraints.txt

$(BIN)/python:
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "mtp needs Python 3.11 or later: set PYTHON")'
	$(PYTHON) -m venv .venv

.venv/.has-core: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	@touch $@

.venv/.has-%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[$*]'
	@touch $@
