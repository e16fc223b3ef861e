# The tests and the benchmark of NVIDIA's GPUs. README.md in this folder describes them.

# `make deps` puts NVIDIA's headers and CUPTI here.
export PAPIX_TEST_NVIDIA ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/papi-rs/nvidia-13.0/nvidia/cu13
GPU := $(BUILD)/tests/gpu
# One of the headers includes C++'s <string>, and uses nothing of it.
NVIDIA_HEADERS := -isystem $(PAPIX_TEST_NVIDIA)/include -isystem $(GPU)/include
RECORDINGS := $(CURDIR)/tests/gpu
.PHONY: test-gpu bench-gpu bench-gpu-host

$(GPU)/include/string:
	@mkdir -p $(@D) && touch $@

$(GPU)/%.o: tests/gpu/%.c $(wildcard tests/gpu/*.h ctests/*.h) include/papi.h cli/src/doctor/gpu_kernels.ptx | $(GPU)/include/string
	@$(CC) $(CTEST_FLAGS) $(NVIDIA_HEADERS) -DRECORDINGS='"$(RECORDINGS)"' -c $< -o $@

$(GPU)/on-gpu: $(GPU)/on_gpu.o
$(GPU)/on-stand-ins: $(addprefix $(GPU)/,names.o failures.o replay.o nvml.o)
$(GPU)/on-gpu $(GPU)/on-stand-ins: $(GPU)/counting.o $(GPU)/work.o $(BUILD)/ctests/regions_reader.o $(HARNESS_OBJECTS) $(STAGE)/lib/$(SONAME)
	@$(CC) $(filter %.o,$^) -o $@ $(LINK_PAPI) $(CTEST_LIBS)

STAND_INS := $(addprefix $(GPU)/stand-ins/,libcuda.so.1 libnvidia-ml.so.1 cupti.so)
$(GPU)/stand-ins/libcuda.so.1: tests/gpu/stand-ins/driver.c
$(GPU)/stand-ins/libnvidia-ml.so.1: tests/gpu/stand-ins/nvml.c
$(GPU)/stand-ins/cupti.so: tests/gpu/stand-ins/cupti.c $(GPU)/stand-ins/libcuda.so.1
$(GPU)/stand-ins/cupti.so: private STAND_IN_LIBS := $(GPU)/stand-ins/libcuda.so.1 $(PAPIX_TEST_NVIDIA)/lib/libcupti.so.13 \
	-Wl,-rpath,$(PAPIX_TEST_NVIDIA)/lib -ldl -lm
$(STAND_INS): tests/gpu/stand-ins/stand_in.h | $(GPU)/include/string
	@mkdir -p $(@D)
	@$(CC) -std=gnu11 -D_GNU_SOURCE -O1 -g -shared -fPIC $(WARNINGS) -Wno-unused-parameter $(NVIDIA_HEADERS) \
		-DAVAILABILITY='"$(RECORDINGS)/h200/images/availability.bin"' \
		$(filter %.c,$^) -o $@ -Wl,-soname,$(@F) $(STAND_IN_LIBS)

ifeq ($(wildcard $(PAPIX_TEST_NVIDIA)/lib/libcupti.so.13),)
test-stand-ins:
	$(RUN) stand-ins echo "SKIP stand-ins: missing tool: NVIDIA's CUPTI and headers (run make deps)"
else
# It builds the program for a real GPU too, which few machines ever run.
test-stand-ins: all $(STAND_INS) $(GPU)/on-stand-ins $(GPU)/on-gpu
	$(RUN) stand-ins tests/gpu/on-stand-ins
endif

# `make test` leaves it out, since a GPU counts for one process at a time.
test-gpu: all $(GPU)/on-gpu
	$(RUN) gpu tests/gpu/on-gpu

$(GPU)/bench: benches/gpu.c benches/bench.h $(GPU)/work.o $(STAGE)/lib/$(SONAME)
	@$(CC) $(BENCH_FLAGS) $< $(GPU)/work.o -o $@ $(LINK_PAPI) -ldl

bench-gpu: $(GPU)/bench
	@$<

bench-gpu-host: $(GPU)/bench $(STAND_INS)
	@LD_LIBRARY_PATH=$(GPU)/stand-ins PAPI_CUDA_CUPTI=$(GPU)/stand-ins/cupti.so $< host
