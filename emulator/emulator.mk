# The counter emulator: a Valgrind tool, built where Valgrind's development files are installed.

valgrind_variable = $(shell pkg-config --variable=$(1) valgrind 2>/dev/null)
VALGRIND_LIBDIR := $(call valgrind_variable,libdir)/valgrind
VALGRIND_PRELOAD := $(firstword $(wildcard $(addsuffix /vgpreload_core-amd64-linux.so, \
	$(call valgrind_variable,prefix)/libexec/valgrind $(VALGRIND_LIBDIR))))

ifeq ($(filter x86_64-%,$(TARGET)),)
NO_EMULATOR := the emulator runs only on x86-64
else ifeq ($(and $(VALGRIND_PRELOAD),$(wildcard $(VALGRIND_LIBDIR)/libcoregrind-amd64-linux.a)),)
NO_EMULATOR := missing tool: the emulator needs pkg-config and the development files of Valgrind \
	(Debian: valgrind; Fedora: valgrind-devel and valgrind-tools-devel)
endif

all: emulator
.PHONY: emulator bench-emulator demo-emulator

ifdef NO_EMULATOR
emulator bench-emulator:
	@echo "No emulator is built: $(NO_EMULATOR)."
demo-emulator:
else

EMULATOR := $(STAGE)/libexec/papi-rs
VALGRIND_INCLUDE := -isystem $(call valgrind_variable,includedir)
EMULATOR_SOURCES := $(wildcard emulator/src/*.c)
EMULATOR_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard emulator/tests/*.c))

emulator: $(addprefix $(EMULATOR)/,papi-amd64-linux vgpreload_core-amd64-linux.so emulate COPYING)

# A tool has no C library and a fixed address, so the user's CFLAGS and LDFLAGS do not apply.
$(EMULATOR)/papi-amd64-linux: $(EMULATOR_SOURCES) $(wildcard emulator/src/*.h) $(VALGRIND_PRELOAD)
	@mkdir -p $(@D)
	@echo "Building $@"
	@$(CC) -std=gnu11 -O2 $(WARNINGS) -fno-strict-aliasing -fno-builtin -fno-stack-protector -fno-pie \
		-DVGA_amd64=1 -DVGO_linux=1 -DVGP_amd64_linux=1 -DVGPV_amd64_linux_vanilla=1 $(VALGRIND_INCLUDE) \
		$(EMULATOR_SOURCES) -o $@ -static -no-pie -nodefaultlibs -nostartfiles -u _start \
		-Wl,-Ttext-segment=$(call valgrind_variable,valt_load_address),--strip-debug \
		-Wl,--wrap=vgPlain_di_notify_mmap $(shell pkg-config --libs valgrind) \
		$(wildcard $(VALGRIND_LIBDIR)/libgcc-sup-amd64-linux.a)

# A copy, because it must match the core that is linked into the tool.
$(EMULATOR)/vgpreload_core-amd64-linux.so: $(VALGRIND_PRELOAD)
	@install -D -m 644 $< $@
$(EMULATOR)/emulate: emulator/emulate
	@install -D -m 755 $< $@
$(EMULATOR)/COPYING: emulator/COPYING
	@install -D -m 644 $< $@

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
