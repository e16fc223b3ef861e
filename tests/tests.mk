# The test suites, and the programs that they run. docs/contributing.md describes each suite.

# Those that take longest come first, so that no core is left idle at the end.
SUITES := cargo x86 arm64 memcheck conformance emulator c callers commands bindings packages docs stand-ins
ALL_SUITES := $(SUITES)
# These need only what a build needs, and skip a test whose tool is missing.
CORE_SUITES := cargo emulator c callers docs
ifeq ($(IS_DEBIAN_12)$(origin SUITES),file)
SUITES := $(CORE_SUITES)
LEFT_OUT := $(filter-out $(SUITES),$(ALL_SUITES))
endif
.PHONY: test ctests guest-programs arm64-programs conformance soak test-clone test-msrv test-dist test-ports test-clients lint-tests $(ALL_SUITES:%=test-%)

export PAPIX_STAGE := $(STAGE)
export PAPIX_BUILD := $(BUILD)
export PAPIX_TEST_PROFILE := $(PROFILE)
RUN := @scripts/run-tests

# One job more than there are cores, since a cargo often waits for another's lock.
JOBS := $(shell expr $$(nproc) + 1)
LOGS := $(TARGET_DIR)/test-logs
test:
	@rm -rf $(LOGS) && mkdir -p $(LOGS)
	@TEST_LOGS=$(LOGS) $(MAKE) --silent --keep-going --jobs=$(JOBS) $(SUITES:%=test-%) || \
		echo 'FAIL programs: something did not build; see above' >$(LOGS)/make.log
	@for suite in $(LEFT_OUT); do \
		echo "SKIP $$suite: missing tools: the suites $(LEFT_OUT) need Debian 12. Run \`make deps test\` there," \
			"as in a privileged container of rust:bookworm with micromamba, or try one here with SUITES="; \
	done >$(LOGS)/suites.log
	@scripts/count-results $(LOGS)

# ---- The C tests ----

CTEST_FLAGS := -std=gnu11 -D_GNU_SOURCE -O1 -g -pthread $(WARNINGS) -Iinclude -Ictests
CTEST_LIBS := -pthread -ldl -lm
HARNESS_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard ctests/harness/*.c))
CTEST_OBJECTS := $(HARNESS_OBJECTS) $(patsubst %.c,$(BUILD)/%.o,$(sort $(wildcard ctests/*.c)))
CTESTS := $(BUILD)/ctests/ctests
# An RPATH outranks LD_LIBRARY_PATH, where another PAPI may be. $ORIGIN serves in a guest.
LINK_PAPI := -L$(STAGE)/lib -Wl,-z,now,--disable-new-dtags,-rpath,'$$ORIGIN:$(STAGE)/lib' -lpapi

$(BUILD)/ctests/%.o: ctests/%.c
	@mkdir -p $(@D)
	@$(CC) $(CTEST_FLAGS) -MMD -MP -c $< -o $@
-include $(wildcard $(BUILD)/ctests/*.d $(BUILD)/ctests/*/*.d)

# The folder is a prerequisite so that removing a file relinks the program.
$(CTESTS): $(CTEST_OBJECTS) $(STAGE)/lib/$(SONAME) ctests/.
	@$(CC) $(CTEST_OBJECTS) -o $@ $(LINK_PAPI) $(CTEST_LIBS)

$(CTESTS)-static: $(CTEST_OBJECTS) $(STAGE)/lib/libpapi.a ctests/.
	@$(CC) $(CTEST_OBJECTS) $(STAGE)/lib/libpapi.a -o $@ -Wl,-z,now $(CTEST_LIBS)

$(BUILD)/ctests/verdicts: $(HARNESS_OBJECTS) $(BUILD)/ctests/selftest/verdicts.o $(STAGE)/lib/$(SONAME)
	@$(CC) $(filter %.o,$^) -o $@ $(LINK_PAPI) $(CTEST_LIBS)

$(BUILD)/ctests/wrapped-calls: $(HARNESS_OBJECTS) $(BUILD)/ctests/wrapped/wrapped.o $(STAGE)/lib/$(SONAME)
	@$(CC) $(filter %.o,$^) -o $@ $(LINK_PAPI) $(CTEST_LIBS)

ctests: library libsde $(CTESTS)

test-c: ctests $(CTESTS)-static $(BUILD)/ctests/verdicts $(BUILD)/ctests/wrapped-calls
	$(RUN) c $(CTESTS) $(ONLY)
	$(RUN) c-static $(CTESTS)-static $(ONLY)
	$(RUN) c-wrapped $(BUILD)/ctests/wrapped-calls
	$(RUN) c-plugin ctests/plugin/run
	$(RUN) c-harness ctests/selftest/run

soak:
	@scripts/soak $(TARGET_DIR) $(SEEDS)

test-memcheck: ctests
	$(RUN) memcheck ctests/memcheck $(CTESTS) $(ONLY)

ifdef NO_EMULATOR
test-emulator:
	$(RUN) emulator echo "SKIP emulator: $(NO_EMULATOR)"
else
test-emulator: emulator-programs ctests arm64-emulator
	$(RUN) emulator emulator/tests/run
	$(RUN) emulator-arm64 emulator/tests/guest $(TARGET_DIR)
	$(RUN) emulated env PAPIX_TEST_EMULATOR=1 $(EMULATOR)/emulate $(CTESTS) $(or $(ONLY),^presets_ ^emulated_)
endif

# ---- The guests ----

# Static, since `papi stat` must not need the dynamic loader.
COMMAND_SUBJECTS := $(BUILD)/tests/commands/subject $(BUILD)/tests/commands/confine
$(BUILD)/tests/commands/%: tests/commands/%.c
	@mkdir -p $(@D)
	@$(CC) -std=gnu11 -O1 -static -pthread $(WARNINGS) $< -o $@

# No search path is built in: LD_LIBRARY_PATH chooses the library.
$(BUILD)/ctests/preset-rates: $(BUILD)/ctests/presets/rates.o $(STAGE)/lib/$(SONAME)
	@$(CC) $< -o $@ -L$(STAGE)/lib -lpapi

# Built against Debian's PAPI 7.0, as the arm64 guest has it.
$(BUILD)/conformance/manual: conformance/manual.c
	@mkdir -p $(@D)
	@libraries=$$(ctests/guest/image arm64)/root/usr/lib/aarch64-linux-gnu && \
		$(CC) -D_GNU_SOURCE -idirafter /usr/include $< -o $@ $$libraries/libpapi.so.7.0 -Wl,-rpath-link,$$libraries

# With ONLY, a boot runs nothing but C tests.
ifeq ($(TARGET),$(ARM64))
guest-programs: ctests stubs $(if $(ONLY),,$(COMMAND_SUBJECTS) $(BUILD)/conformance/manual)
else
guest-programs: ctests $(if $(ONLY),,command $(COMMAND_SUBJECTS) $(BUILD)/ctests/preset-rates)
endif

# The command has the quick profile, because its speed does not matter there and its build time does.
ARM64_COMMAND := $(TARGET_DIR)/stage/$(ARM64)/bin/papi TARGET=$(ARM64) PROFILE=quick
arm64-programs:
	@if [ -z "$$(ctests/guest/missing arm64)" ]; then \
		$(MAKE) guest-programs TARGET=$(ARM64) $(if $(ONLY),,&& $(MAKE) $(ARM64_COMMAND)); \
	fi

.PHONY: arm64-emulator
arm64-emulator: arm64-programs
	@if [ -z "$$(ctests/guest/missing arm64)" ]; then $(MAKE) emulator-programs TARGET=$(ARM64); fi

# boots_of ARCH: the lines of ctests/guest/boots, or those of them that BOOTS names.
boots_of = $(filter $(or $(BOOTS),%),$(shell awk '$$2 == "$(1)" { print $$1 }' ctests/guest/boots))
X86_BOOTS := $(addprefix boot-,$(call boots_of,x86))
ARM64_BOOTS := $(addprefix boot-,$(call boots_of,arm64))
.PHONY: $(X86_BOOTS) $(ARM64_BOOTS)

test-x86: $(X86_BOOTS)
test-arm64: $(ARM64_BOOTS)
$(X86_BOOTS): guest-programs
$(ARM64_BOOTS): arm64-programs
$(X86_BOOTS) $(ARM64_BOOTS): boot-%:
	$(RUN) $* ctests/guest/test $(TARGET_DIR) $* $(ONLY)

# ---- Cargo and the scripts ----

test-cargo:
	$(RUN) cargo scripts/cargo-test $(ONLY)

OCTAVE_GATEWAY := $(if $(HAVE_MKOCTFILE),$(GATEWAY)/PAPI.m $(GATEWAY)/PAPI.mex)
test-bindings: all $(OCTAVE_GATEWAY)
	$(RUN) fortran bindings/fortran/tests/run
	$(RUN) perfex bindings/perfex/tests/run
	$(RUN) matlab bindings/matlab/tests/run
	$(RUN) sde sde/tests/run
	$(RUN) python bindings/python/tests/run

test-callers: all
	$(RUN) releases ctests/callers/releases
	$(RUN) launcher ctests/callers/launcher

test-commands: all $(COMMAND_SUBJECTS)
	$(RUN) stat tests/commands/stat
	$(RUN) groups tests/commands/groups
	$(RUN) functions tests/commands/functions
	$(RUN) doctor tests/commands/doctor
	$(RUN) report tests/report/run
	$(RUN) utilities tests/utilities/run

test-docs: all $(OCTAVE_GATEWAY)
	$(RUN) docs tests/docs/run
	$(RUN) manual tests/docs/manual

# The gateway is staged first, or it could appear while the prefix is being copied.
packages: | $(if $(filter test-packages,$(MAKECMDGOALS)),$(OCTAVE_GATEWAY))
test-packages: packages
	$(RUN) install packaging/tests/install
	$(RUN) prefix packaging/tests/prefix
	$(RUN) packages packaging/tests/packages $(PACKAGES)

test-conformance: all
	$(RUN) conformance conformance/run --quick $(TARGET_DIR) host host-7.0 emulated

# ---- Checks that take too long for `make test` ----

RIGS := host host-7.0 emulated emulated-7.0 arm64 arm64-7.0 x86
conformance: all
ifneq ($(filter arm64%,$(RIGS)),)
	@$(MAKE) library libsde stubs TARGET=$(ARM64) && $(MAKE) $(ARM64_COMMAND)
endif
	@conformance/run $(TARGET_DIR) $(RIGS)

test-dist: dist all
	$(RUN) old-systems packaging/tests/old-systems $(TARGET_DIR)/dist
	$(RUN) dist packaging/tests/packages $(TARGET_DIR)/dist

PORTS := powerpc64le-unknown-linux-gnu riscv64gc-unknown-linux-gnu
test-ports:
	@for port in $(PORTS); do \
		$(MAKE) ctests stubs $(TARGET_DIR)/stage/$$port/bin/papi TARGET=$$port PROFILE=quick && \
		scripts/run-tests $$port ctests/guest/port $(TARGET_DIR) $$port || exit; \
	done

test-clients: all
	$(RUN) clients packaging/tests/clients

test-clone:
	$(RUN) clone packaging/tests/packages --clone

test-msrv:
	$(RUN) msrv packaging/tests/msrv $(TARGET_DIR)/msrv

lint: lint-tests
lint-tests:
	for cc in $(CC) aarch64-linux-gnu-gcc; do \
		$$cc $(CTEST_FLAGS) -fsyntax-only $(wildcard ctests/*.c ctests/harness/*.c examples/*.c) || exit; \
	done
	$(CC) -std=gnu11 $(WARNINGS) -DRELEASE=57 -fsyntax-only $(wildcard ctests/callers/*.c)
	$(CC) $(CTEST_FLAGS) -fsyntax-only conformance/manual.c
