# Short names for the everyday jobs. Meson does the building, and scripts/ the rest.
#
#   make            build $(BUILD)/featcol
#   make demo       run the census spec on a sample and show the result
#   make arrow      build build-arrow/featcol, which also reads and writes Parquet and Arrow
#   make python     build the Python package, for PYTHONPATH=$(BUILD)/python
#   make wheel      pack it, with the command and their libraries, into build-wheel/
#   make test       the tests of the core, the command and the package; with ARGS, of the command
#   make test-browser   the page of check, in Chromium
#   make lint       formatters and linters; FILES="a.c b.py" for just those
#   make fuzz       each fuzz target for FUZZ_SECONDS
#   make interop    compare with the real TensorFlow and other readers; ARGS go to pytest
#   make bench      time featcol beside its peers; ARGS=--help lists the options
#   make aarch64    build for ARM, and test that under an emulator
#   make compilers  build with the oldest GCC and with clang, and test both briefly
#   make schema     write share/featcol.schema.json anew, after a table of members has changed
#   make install    install under PREFIX (and DESTDIR)
#   make deb        pack build-deb/featcol_VERSION_ARCHITECTURE.deb
#   make test-install   install a clone of the last commit in every way, and run each

BUILD ?= build
ARROW_BUILD ?= build-arrow
MESON_OPTIONS ?=
PREFIX ?= /usr/local
FUZZ_SECONDS ?= 10
# Debian's python3-* packages belong to this interpreter, not to the first one on PATH.
PYTHON ?= /usr/bin/python3

export FEATCOL = $(abspath $(BUILD))/featcol
export FEATCOL_ARROW = $(abspath $(ARROW_BUILD))/featcol

# Configuring anew lets Meson see packages that were installed since the last time, such as Check.
CONFIGURE = meson setup $(if $(wildcard $(BUILD)/build.ninja),--reconfigure) $(BUILD) $(MESON_OPTIONS)

.PHONY: all arrow python wheel demo test lint fuzz interop bench aarch64 compilers schema install deb test-install test-browser clean
.NOTPARALLEL:

all:
	@scripts/setup.sh build
	$(if $(wildcard $(BUILD)/build.ninja),$(if $(MESON_OPTIONS),$(CONFIGURE)),$(CONFIGURE))
	meson compile -C $(BUILD) featcol:executable

# Arrow's environment has its own zlib and the like, so pkg-config is shown Arrow's files alone.
arrow:
	mkdir -p $(ARROW_BUILD)/pkgconfig
	prefix=$$(scripts/environment.sh arrow) && \
	    cp -p "$$prefix"/lib/pkgconfig/arrow.pc "$$prefix"/lib/pkgconfig/parquet.pc $(ARROW_BUILD)/pkgconfig
	$(MAKE) BUILD=$(ARROW_BUILD) MESON_OPTIONS="$(MESON_OPTIONS) -Darrow=enabled \
	    -Dpkg_config_path=$(abspath $(ARROW_BUILD))/pkgconfig"

python: all
	@scripts/setup.sh python
	$(CONFIGURE)
	meson compile -C $(BUILD) _core

wheel:
	@scripts/setup.sh build
	scripts/wheel.sh build-wheel

demo: all
	@scripts/demo.sh $(BUILD)/demo

test:
	@scripts/setup.sh build python test
	$(CONFIGURE)
	meson compile -C $(BUILD)
	meson test -C $(BUILD) --print-errorlogs
	$(PYTHON) -m pytest --numprocesses auto --maxprocesses 8 tests/cli $(ARGS)
	$(if $(ARGS),,scripts/test-python.sh)

test-browser: all
	@scripts/setup.sh test browser
	$(PYTHON) -m pytest tests/browser $(ARGS)

lint: arrow
	@scripts/setup.sh build python test lint
	$(CONFIGURE)
	BUILD=$(BUILD) ARROW_BUILD=$(ARROW_BUILD) scripts/lint.sh $(FILES)

fuzz:
	@scripts/setup.sh build fuzz
	tests/fuzz/run.sh $(FUZZ_SECONDS)

interop: python arrow
	scripts/interop.sh $(ARGS)

bench: python arrow
	@scripts/setup.sh bench
	meson compile -C $(BUILD) serve featcol-timed
	$(PYTHON) bench/run.py $(ARGS)

aarch64: all
	@scripts/setup.sh test aarch64
	tests/aarch64/run.sh $(BUILD)/featcol

compilers:
	@scripts/setup.sh build test compilers
	PYTHON=$(PYTHON) tests/compilers/run.sh

schema: all
	meson compile -C $(BUILD) generate-help
	$(BUILD)/share/generate-help schema > share/featcol.schema.json

install: all
	meson configure $(BUILD) --prefix=$(PREFIX)
	meson install -C $(BUILD)
	$(if $(DESTDIR)$(filter-out /usr /usr/local,$(PREFIX)),,-ldconfig)

deb:
	@scripts/setup.sh build deb
	scripts/deb.sh build-deb

test-install:
	@scripts/setup.sh build deb python test install
	$(PYTHON) -m pytest tests/install $(ARGS)

clean:
	rm -rf $(BUILD) $(ARROW_BUILD) build-aarch64 build-asan build-clang build-deb build-fuzz build-gcc-11 build-tsan build-wheel
