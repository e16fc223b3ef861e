# The benchmarks. `make -k bench` goes on after a missed target.

BENCH_FLAGS := -std=gnu11 -D_GNU_SOURCE -O2 -pthread $(WARNINGS) -Iinclude
.PHONY: bench-calls bench-growth bench-x86 bench-arm64 startup-functions lint-benches

# No search path is built in: LD_LIBRARY_PATH chooses the library.
$(BUILD)/benches/%: benches/%.c benches/bench.h $(STAGE)/lib/$(SONAME)
	@mkdir -p $(@D)
	@$(CC) $(BENCH_FLAGS) $< -o $@ -Wl,-z,now -L$(STAGE)/lib -lpapi

bench: bench-calls bench-growth bench-x86 bench-arm64

bench-calls: $(BUILD)/benches/calls $(BUILD)/benches/threads
	@benches/run $(STAGE)/lib $(BUILD)/benches

bench-growth: $(BUILD)/benches/growth
	@reports=$$(mktemp -d) && trap 'rm -rf "$$reports"' EXIT && \
		PAPI_OUTPUT_DIRECTORY=$$reports LD_LIBRARY_PATH=$(STAGE)/lib $<

bench-x86: library command $(BUILD)/benches/instructions $(BUILD)/benches/costs
	@benches/run-in-guest x86 $(STAGE) $(BUILD)/benches

startup-functions: library $(BUILD)/benches/trace-startup
	benches/list-startup-functions $(STAGE)/lib/$(SONAME) $(BUILD)/benches/trace-startup

ifeq ($(TARGET),$(ARM64))
bench-arm64: $(BUILD)/benches/instructions
	@benches/run-in-guest arm64 $(STAGE) $(BUILD)/benches
else
bench-arm64:
	@$(MAKE) bench-arm64 TARGET=$(ARM64)
endif

lint: lint-benches
# Some warnings come only from the optimiser.
lint-benches:
	for source in benches/*.c; do $(CC) $(BENCH_FLAGS) -c $$source -o /dev/null || exit; done

.PHONY: bench-roofline
bench: bench-roofline
bench-roofline: all
	@benches/roofline $(STAGE)/bin/papi
