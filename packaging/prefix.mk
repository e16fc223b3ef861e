# The files that build scripts, binaries and module systems expect in a prefix of PAPI.

LIB := $(STAGE)/lib
.PHONY: prefix lint-prefix
all: prefix

# ---- Every release's library name, for a swap by LD_LIBRARY_PATH ----

# Links, since ldconfig leaves those out of its cache: a distribution's programs keep their own PAPI.
SONAME_LINKS := $(addprefix $(LIB)/,$(filter-out libpapi.so libpapi.so.6.0,$(STUB_SONAMES)) libpapi.so.$(PAPI_VERSION))
$(SONAME_LINKS): | $(LIB)/$(SONAME)
	@ln -sf $(SONAME) $@

# PAPI 6 had libsde's functions in libpapi. The SONAME is not the link's name, again for ldconfig.
$(LIB)/libpapi.so.6.0: | $(LIB)/$(SONAME) $(LIB)/libsde.so.1
	@$(CC) -shared -nostdlib -s -o $(LIB)/libpapi-with-sde.so $(LDFLAGS) -Wl,-z,noexecstack,--no-as-needed \
		-Wl,--disable-new-dtags,-rpath,'$$ORIGIN' $|
	@ln -sf libpapi-with-sde.so $@

# ---- libpfm ----

$(BUILD)/libpfm.o: packaging/libpfm/forward.c
	@mkdir -p $(@D)
	$(CC) -std=gnu11 $(CFLAGS) -fPIC -c $< -o $@

$(LIB)/libpfm.a: $(BUILD)/libpfm.o
	@mkdir -p $(@D) && rm -f $@ && $(CROSS)ar crsD $@ $<

$(LIB)/libpfm.so.4: $(BUILD)/libpfm.o
	@mkdir -p $(@D)
	$(CC) -shared $< -o $@ -Wl,-soname,$(@F),-z,now,-z,defs,--as-needed $(LDFLAGS) -ldl
	@ln -sf $(@F) $(@D)/libpfm.so

lint: lint-prefix
lint-prefix:
	$(CC) -std=gnu11 $(WARNINGS) -fsyntax-only packaging/libpfm/forward.c

# ---- Other names of headers and of papi.pc, and the modulefile ----

HEADER_ALIASES := $(patsubst packaging/%,$(STAGE)/%,$(wildcard packaging/include/*.h))
$(HEADER_ALIASES): $(STAGE)/%: packaging/%
	@install -D -m 644 $< $@

PKG_CONFIG_LINKS := $(patsubst %,$(LIB)/pkgconfig/papi-%.pc,$(SONAME:libpapi.so.%=%) $(PAPI_VERSION))
$(PKG_CONFIG_LINKS): | $(LIB)/pkgconfig/papi.pc
	@ln -sf papi.pc $@

# Job scripts load `papi`. The version tells it from upstream's, and from other releases of this project.
MODULEFILE := $(STAGE)/share/modulefiles/papi/$(basename $(PAPI_VERSION))-rs$(VERSION)
$(MODULEFILE): packaging/modulefile
	@install -D -m 644 $< $@

prefix: $(SONAME_LINKS) $(addprefix $(LIB)/,libpapi.so.6.0 libpfm.a libpfm.so.4) \
	$(HEADER_ALIASES) $(PKG_CONFIG_LINKS) $(MODULEFILE)
