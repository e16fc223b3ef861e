# Compiles upstream's tests, unmodified, from where Debian's papi-examples puts them.
# `conformance/run` sets OUT, CROSS, INCLUDE, LINK and LIBSDE, and names the programs.

SUITE := /usr/share/doc/papi-examples/examples
FOLDERS := $(addprefix $(SUITE)/,testlib ctests validation_tests \
	components/perf_event/tests components/perf_event_uncore/tests components/sysdetect/tests)
FLAGS := -O1 -w -I$(INCLUDE) $(addprefix -I,$(FOLDERS))
FORTRAN := $(CROSS)gfortran $(FLAGS) -Dlinux -ffixed-line-length-132 -fallow-argument-mismatch -fopenmp
vpath %.c $(FOLDERS)

SUPPORT_SOURCES := $(shell grep -LE '^(int )?main\b' $(addsuffix /*.c,$(FOLDERS)))
SUPPORT := $(patsubst %.c,$(OUT)/objects/%.o,$(notdir $(SUPPORT_SOURCES))) $(OUT)/objects/ftests_util.o
MAKEFLAGS += --silent

$(OUT)/objects/%.o: %.c Makefile
	mkdir -p $(@D)
	$(CROSS)gcc $(FLAGS) -c $< -o $@

# Or gcc sees that nothing uses the results of do_flops, and leaves its arithmetic out.
$(OUT)/objects/do_loops.o: FLAGS += -fno-inline -fno-ipa-pure-const -fno-ipa-modref

$(OUT)/objects/ftests_util.o: $(SUITE)/testlib/ftests_util.F
	mkdir -p $(@D)
	$(FORTRAN) -c $< -o $@

$(OUT)/objects/support.a: $(SUPPORT)
	ar rcs $@ $^

$(OUT)/fortran_%: $(SUITE)/ftests/%.F $(OUT)/objects/support.a
	$(FORTRAN) $^ -o $@ $(LINK)

# sde_test NAME SOURCE...
SDE := $(SUITE)/components/sde/tests
define sde_test
$(OUT)/sde_$(1): $(patsubst %,$(SDE)/%.c,$(2)) $(OUT)/objects/support.a
	$(CROSS)gcc $(FLAGS) $$^ -o $$@ $(LINK) $(LIBSDE) -lm -ldl
endef
$(eval $(call sde_test,minimal,Minimal_Test))
$(eval $(call sde_test,simple,Simple_Driver Simple_Lib))
$(eval $(call sde_test,simple2,Simple2_Driver Simple2_Lib))
$(eval $(call sde_test,recorder,Recorder_Driver Lib_With_Recorder))
$(eval $(call sde_test,created_counter,Created_Counter_Driver Lib_With_Created_Counter))
$(eval $(call sde_test,overflow,Overflow_Driver Lib_With_Created_Counter))
$(eval $(call sde_test,counting_set,Simple_CountingSet_Driver CountingSet_Lib))
$(eval $(call sde_test,counting_set_leak,MemoryLeak_CountingSet_Driver CountingSet_Lib))

$(OUT)/%: %.c $(OUT)/objects/support.a
	$(CROSS)gcc $(FLAGS) $^ -o $@ -fopenmp -pthread $(LINK) -lm -ldl

.SECONDARY:
