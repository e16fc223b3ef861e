# The bindings: the Fortran module, libperfex and the MATLAB gateway.

.PHONY: matlab lint-bindings

# ---- The `papi` module: always as source, and compiled too where there is a Fortran compiler ----

ifeq ($(origin FC),default)
FC := $(CROSS)gfortran
endif

all: $(STAGE)/include/papi.f90 $(if $(shell command -v $(firstword $(FC))),$(STAGE)/include/papi.mod)

$(STAGE)/include/papi.f90: include/papi.f90
	@install -D -m 644 $< $@

# Every compiler writes a module into its working directory. The library does not need this one,
# so a compiler that does not work must not stop the build.
$(STAGE)/include/papi.mod: $(STAGE)/include/papi.f90
	@mkdir -p $(BUILD)/fortran
	cd $(BUILD)/fortran && $(FC) -c $< && cp papi.mod $@ || echo "The papi module is installed only as source."

# ---- libperfex: IRIX's counter calls. It is a library of its own, because its names are so generic ----

all: $(STAGE)/lib/libperfex.so $(STAGE)/include/perfex.h

# The RPATH finds the libpapi beside it, even if LD_LIBRARY_PATH has one without PAPI 5's calls.
$(STAGE)/lib/libperfex.so: bindings/perfex/perfex.c bindings/perfex/perfex.h $(STAGE)/lib/$(SONAME)
	$(CC) -std=gnu11 -Iinclude $(CFLAGS) -fPIC -shared $< -o $@ -L$(STAGE)/lib $(LDFLAGS) -lpapi \
		-Wl,-soname,libperfex.so,-Bsymbolic-functions,-z,now,-z,defs,--disable-new-dtags,-rpath,'$$ORIGIN'

$(STAGE)/include/perfex.h: bindings/perfex/perfex.h
	@install -D -m 644 $< $@

# ---- `make matlab` builds the gateway for Octave, and `make matlab MEX=/path/to/mex` for MATLAB ----

# It holds the static library, so it works in any folder.
GATEWAY := $(STAGE)/lib/papi-rs/matlab
GATEWAY_INPUTS := bindings/matlab/PAPI.c $(STAGE)/lib/libpapi.a
# As libpapi.so is linked. It also keeps its calls from another PAPI in the process.
GATEWAY_LDFLAGS := -Wl,-z,nodelete,-z,now,-Bsymbolic-functions
GATEWAY_LIBS := -lpthread -ldl -lm
MKOCTFILE := mkoctfile
HAVE_MKOCTFILE := $(shell command -v $(MKOCTFILE))

matlab: $(GATEWAY)/PAPI.m $(GATEWAY)/PAPI.$(if $(MEX),mexa64,mex)
	@echo "To use the gateway: addpath('$(GATEWAY)')"

$(GATEWAY)/PAPI.m: bindings/matlab/PAPI.m
	@install -D -m 644 $< $@

$(GATEWAY)/PAPI.mex: $(GATEWAY_INPUTS)
	$(if $(HAVE_MKOCTFILE),,$(error $(MKOCTFILE) is not in PATH. Install octave-dev, or give MATLAB's mex as MEX=))
	@mkdir -p $(@D)
	$(MKOCTFILE) --mex -Iinclude $^ -o $@ $(GATEWAY_LDFLAGS) $(GATEWAY_LIBS)

$(GATEWAY)/PAPI.mexa64: $(GATEWAY_INPUTS)
	@mkdir -p $(@D)
	"$(MEX)" -Iinclude $^ -outdir $(@D) LDFLAGS='$$LDFLAGS $(GATEWAY_LDFLAGS)' $(GATEWAY_LIBS)

lint: lint-bindings
lint-bindings:
	@mkdir -p $(BUILD)/fortran/lint
	gfortran -std=f2008 $(WARNINGS) -fsyntax-only -J$(BUILD)/fortran/lint include/papi.f90 $(wildcard examples/*.f90)
	$(CC) -std=gnu11 $(WARNINGS) -Iinclude -Ibindings/perfex -fsyntax-only \
		$(wildcard bindings/perfex/*.c bindings/perfex/tests/*.c)
	$(CC) -std=gnu11 $(WARNINGS) -Iinclude $$($(MKOCTFILE) -p INCFLAGS) -fsyntax-only bindings/matlab/PAPI.c
