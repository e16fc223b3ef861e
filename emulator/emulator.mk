# The counter emulator: a Valgrind tool, built where Valgrind's development files are installed.

VALGRIND_ARCH := $(if $(filter x86_64-%,$(TARGET)),amd64,$(if $(filter aarch64-%,$(TARGET)),arm64))
VALGRIND_PLATFORM := $(VALGRIND_ARCH)-linux
# For a cross build, the folder that holds the target's Valgrind under usr/.
VALGRIND_ROOT ?= $(if $(CROSS),$(shell emulator/cross-valgrind --cached $(VALGRIND_ARCH)))
valgrind_config = $(shell $(if $(CROSS),PKG_CONFIG_LIBDIR=$(VALGRIND_ROOT)/usr/lib/$(CROSS:-=)/pkgconfig) \
	pkg-config $(if $(CROSS),--define-variable=prefix=$(VALGRIND_ROOT)/usr) $(1) valgrind 2>/dev/null)
valgrind_variable = $(call valgrind_config,--variable=$(1))
VALGRIND_LIBDIR := $(call valgrind_variable,libdir)/valgrind
VALGRIND_PRELOAD := $(firstword $(wildcard $(addsuffix /vgpreload_core-$(VALGRIND_PLATFORM).so, \
	$(call valgrind_variable,prefix)/libexec/valgrind $(VALGRIND_LIBDIR))))

ifeq ($(VALGRIND_ARCH),)
NO_EMULATOR := the emulator runs only on x86-64 and arm64
else ifeq ($(and $(VALGRIND_PRELOAD),$(wildcard $(VALGRIND_LIBDIR)/libcoregrind-$(VALGRIND_PLATFORM).a)),)
NO_EMULATOR := missing tool: the emulator needs pkg-config and the development files of Valgrind \
	(Debian: valgrind; Fedora: valgrind-devel and valgrind-tools-devel)
endif

all: emulator
.PHONY: emulator emulator-programs bench-emulator demo-emulator

ifdef NO_EMULATOR
emulator emulator-programs bench-emulator:
	@echo "No emulator is built: $(NO_EMULATOR)."
demo-emulator:
else

EMULATOR := $(STAGE)/libexec/papi-rs
VALGRIND_INCLUDE := -isystem $(call valgrind_variable,includedir)
EMULATOR_SOURCES := $(filter-out %_amd64.c %_arm64.c,$(wildcard emulator/src/*.c)) $(wildcard emulator/src/*_$(VALGRIND_ARCH).c)
EMULATOR_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard emulator/tests/*.c))
EMULATOR_TOOL := papi-$(VALGRIND_PLATFORM)
VEX_FRONT_END := disInstr_$(if $(filter amd64,$(VALGRIND_ARCH)),AMD64,ARM64)
# The functions of Valgrind's core that the tool stands in for.
VALGRIND_WRAPPED := vgPlain_di_notify_mmap vgPlain_getenv vgPlain_am_get_advisory vgPlain_am_get_advisory_client_simple \
	LibVEX_Translate $(VEX_FRONT_END)

emulator: $(addprefix $(EMULATOR)/,$(EMULATOR_TOOL) $(notdir $(VALGRIND_PRELOAD)) emulate COPYING)

# A tool has no C library and a fixed address, so the user's CFLAGS and LDFLAGS do not apply.
$(EMULATOR)/$(EMULATOR_TOOL): $(EMULATOR_SOURCES) $(wildcard emulator/src/*.h) $(VALGRIND_PRELOAD)
	@mkdir -p $(@D)
	@echo "Building $@"
	@$(CC) -std=gnu11 -O2 $(WARNINGS) -fno-strict-aliasing -fno-builtin -fno-stack-protector -fno-pie \
		-DVGA_$(VALGRIND_ARCH)=1 -DVGO_linux=1 -DVGP_$(VALGRIND_ARCH)_linux=1 -DVGPV_$(VALGRIND_ARCH)_linux_vanilla=1 \
		-DTOOL_FILE='"$(EMULATOR_TOOL)"' -DFRONT_END=$(VEX_FRONT_END) $(VALGRIND_INCLUDE) \
		$(EMULATOR_SOURCES) -o $@ -static -no-pie -nodefaultlibs -nostartfiles -u _start \
		-Wl,-Ttext-segment=$(call valgrind_variable,valt_load_address),--strip-debug \
		$(VALGRIND_WRAPPED:%=-Wl,--wrap=%) $(call valgrind_config,--libs) \
		$(wildcard $(VALGRIND_LIBDIR)/libgcc-sup-$(VALGRIND_PLATFORM).a)

# A copy, because it must match the core that is linked into the tool.
$(EMULATOR)/$(notdir $(VALGRIND_PRELOAD)): $(VALGRIND_PRELOAD)
	@install -D -m 644 $< $@
$(EMULATOR)/emulate: emulator/emulate
	@install -D -m 755 $< $@
$(EMULATOR)/COPYING: emulator/COPYING
	@install -D -m 644 $< $@

emulator-programs: emulator $(EMULATOR_TESTS)
$(BUILD)/emulator/tests/%: emulator/tests/%.c $(wildcard emulator/tests/*.h emulator/tests/*.def) emulator/src/protocol.h
	@mkdir -p $(@D)
	@$(CC) -std=gnu11 -O2 -pthread $(WARNINGS) $(VALGRIND_INCLUDE) $< -o $@

# The program's status is 2 where the hardware cannot count FLOPs.
demo-emulator: emulator library
	@$(CC) $(CFLAGS) -I$(STAGE)/include examples/matrix_flops.c -o $(BUILD)/matrix_flops $(LINK_PAPI)
	@$(BUILD)/matrix_flops >/dev/null 2>&1; [ $$? != 2 ] || $(EMULATOR)/emulate $(BUILD)/matrix_flops

bench-emulator: emulator $(BUILD)/emulator/tests/workload
	@emulator/bench $(EMULATOR)/emulate $(BUILD)/emulator/tests/workload

endif

bench: bench-emulator
