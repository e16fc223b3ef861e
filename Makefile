# docs/contributing.md describes the targets and the variables.

PREFIX ?= /usr/local
# Some shells leave the ~ in PREFIX=~/papi.
override PREFIX := $(patsubst ~/%,$(HOME)/%,$(PREFIX))
PROFILE := release
HOST := $(shell rustc -vV | sed -n 's/^host: //p')
TARGET := $(HOST)
ARM64 := aarch64-unknown-linux-gnu

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
PAPI_VERSION := 7.2.0.0
SONAME := libpapi.so.7.2

TARGET_DIR := $(abspath $(or $(CARGO_TARGET_DIR),target))
# An installation prefix, complete after `make all`.
STAGE := $(TARGET_DIR)/stage/$(TARGET)
# Objects and programs that are not installed.
BUILD := $(TARGET_DIR)/c/$(TARGET)

ifneq ($(TARGET),$(HOST))
CROSS := $(subst riscv64gc,riscv64,$(subst -unknown,,$(TARGET)))-
CC := $(CROSS)gcc
endif
CFLAGS ?= -O2 -g
# The system that `make deps` and CI use. Another's compiler may have more warnings.
IS_DEBIAN_12 := $(shell grep -sx VERSION_CODENAME=bookworm /etc/os-release)
WARNINGS := -Wall -Wextra $(if $(IS_DEBIAN_12),-Werror)

CARGO := scripts/cargo-for $(TARGET)
ifeq ($(filter release quick,$(PROFILE)),)
$(error PROFILE is release or quick, not "$(PROFILE)")
endif
CARGO_FLAGS := --target $(TARGET) --profile $(PROFILE)
CARGO_OUT := $(TARGET_DIR)/$(TARGET)/$(PROFILE)

export PAPIX_UPSTREAM ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/papi-rs/upstream
MAKEFLAGS += --no-print-directory
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:

.PHONY: all library headers demo install uninstall bench deps deps-extra lint lint-rust lint-shell lint-python clean FORCE

# Each of these files adds its own part to `all` and to `lint`.
all: library
include cli/cli.mk sde/sde.mk bindings/bindings.mk emulator/emulator.mk
include packaging/packaging.mk packaging/prefix.mk

include tests/tests.mk benches/benches.mk tests/gpu/gpu.mk

HEADERS := $(patsubst include/%,$(STAGE)/include/%,$(wildcard include/*.h))
library: $(STAGE)/lib/$(SONAME) $(STAGE)/lib/libpapi.a $(STAGE)/lib/pkgconfig/papi.pc $(HEADERS)

# Cargo skips link-time optimisation when it also builds an rlib, so ask for one crate type.
$(BUILD)/rust.a: FORCE
	$(CARGO) rustc --package papi-rs --lib --crate-type staticlib --features c-library $(CARGO_FLAGS)
	@install -C -D -m 644 $(CARGO_OUT)/libpapi.a $@

$(BUILD)/papi.o: $(BUILD)/rust.a scripts/prelink scripts/startup-functions.txt
	CROSS=$(CROSS) scripts/prelink $< $@ $(if $(filter release,$(PROFILE)),--strip-debug)

$(STAGE)/lib/libpapi.a: $(BUILD)/papi.o
	@mkdir -p $(@D) && rm -f $@
	$(CROSS)ar crsD $@ $<

# nodelete: signal, fork and exit handlers must outlive a dlclose.
# now: a call from a signal handler or inside a measurement must not enter the dynamic linker.
$(STAGE)/lib/$(SONAME): $(BUILD)/papi.o
	@mkdir -p $(@D)
	$(CC) -shared $< -o $@ -Wl,-soname,$(SONAME),-Bsymbolic-functions,--as-needed \
		-Wl,-z,nodelete,-z,now,-z,relro,-z,defs,-z,noexecstack $(LDFLAGS) -lpthread -ldl -lm
	@ln -sf $(SONAME) $(@D)/libpapi.so

$(STAGE)/include/%.h: include/%.h
	@install -D -m 644 $< $@

pkg_config_file = sed -e 's|@PREFIX@|$(1)|' -e 's|@VERSION@|$(PAPI_VERSION)|' scripts/papi.pc.in
$(STAGE)/lib/pkgconfig/papi.pc: scripts/papi.pc.in
	@mkdir -p $(@D)
	@$(call pkg_config_file,$(STAGE)) >$@

headers:
	scripts/headers

demo: library
	$(CC) $(CFLAGS) -Wall -Wextra -I$(STAGE)/include examples/count.c -o $(BUILD)/count \
		-L$(STAGE)/lib -Wl,--disable-new-dtags,-rpath,$(STAGE)/lib -lpapi
	@$(BUILD)/count
	@$(MAKE) -s demo-emulator

MANIFEST := lib/papi-rs/installed-files
install: all
	scripts/install $(STAGE) "$(DESTDIR)$(PREFIX)" $(MANIFEST)
	$(call pkg_config_file,$(if $(filter /%,$(firstword $(PREFIX))),,$(CURDIR)/)$(PREFIX)) \
		>"$(DESTDIR)$(PREFIX)/lib/pkgconfig/papi.pc"

uninstall:
	scripts/uninstall-tree "$(DESTDIR)$(PREFIX)" $(MANIFEST)

deps:
	scripts/deps
deps-extra: deps
	scripts/deps extra

lint: lint-rust lint-shell lint-python
lint-rust:
	cargo fmt --all --check
	scripts/lint-layers .
	scripts/lint-circles src cli/src
	cargo clippy --all-features --all-targets -- -D warnings
	scripts/cargo-for $(ARM64) clippy --all-features --all-targets --target $(ARM64) -- -D warnings
lint-shell:
	scripts/lint-shell
TYPED_PYTHON := scripts/lint-circles $(wildcard scripts/event-lists/*.py)
lint-python:
	pyflakes3 tests scripts/python-test cli/*.py examples $(TYPED_PYTHON)
	mypy --strict --scripts-are-modules --cache-dir $(TARGET_DIR)/mypy $(TYPED_PYTHON)

clean:
	rm -rf $(TARGET_DIR)
