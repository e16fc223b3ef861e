# The CMake package, the manual, the stubs, and the archives of the staged prefix.

DIST_TARGETS := x86_64-unknown-linux-gnu $(ARM64)
CMAKE_FILES := $(patsubst packaging/%,$(STAGE)/lib/cmake/PAPI/%,$(wildcard packaging/*.cmake))
MANUAL := $(addprefix $(STAGE)/share/doc/papi-rs/,$(sort README.md LICENSE $(wildcard docs/*.md examples/*) $(shell packaging/linked-files)))
all: $(CMAKE_FILES) $(MANUAL)
.PHONY: packages dist $(DIST_TARGETS:%=dist-%)

$(STAGE)/lib/cmake/PAPI/%: packaging/%
	@mkdir -p $(@D)
	@sed -e 's|@VERSION@|$(PAPI_VERSION)|' -e 's|@SONAME@|$(SONAME)|' $< >$@

$(STAGE)/share/doc/papi-rs/%: %
	@install -D -m 644 $< $@

PACKAGES := $(TARGET_DIR)/packages
packages: all
	@packaging/dist $(STAGE) $(TARGET) $(PACKAGES)

# Rust's objects suit any glibc. Only the last link, and the C files, are done again against the old one.
dist: $(DIST_TARGETS:%=dist-%)
$(DIST_TARGETS:%=dist-%): dist-%:
	@sysroot=$$(packaging/old-glibc $*) && $(MAKE) packages TARGET=$* SYSROOT=$$sysroot PACKAGES=$(TARGET_DIR)/dist \
		STAGE=$(TARGET_DIR)/dist-build/$*/stage BUILD=$(TARGET_DIR)/dist-build/$*/c

ifdef SYSROOT
# Debian's compilers look in folders of their own before those of a sysroot.
SYSROOT_FLAGS := --sysroot=$(SYSROOT) -B$(SYSROOT)/usr/lib64 -L$(SYSROOT)/lib64
override CC += $(SYSROOT_FLAGS) -isystem $(SYSROOT)/usr/include
endif

# For `papi run`: an empty library for each other SONAME of PAPI, which needs the real one. Their folder is on
# no search path, so they neither hide a distribution's PAPI nor are hidden by it.

# The bare name is the one that programs pass to dlopen.
STUB_SONAMES := libpapi.so $(addprefix libpapi.so.,5.2.0.0 5.3.0.0 5.3.2.0 5.4.0.0 5.4.1.0 5.4.2.0 \
	5.4.3.0 5 5.7 6.0 7.0 7.1 7.3)
STUBS := $(addprefix $(STAGE)/lib/papi-rs/compat/,$(STUB_SONAMES))

all: stubs
.PHONY: stubs
stubs: $(STUBS) $(STAGE)/lib/papi-rs/compat/$(SONAME) \
	$(addprefix $(STAGE)/lib/papi-rs/aliases/papi-rs-,$(SONAME) $(STUB_SONAMES))

# An RPATH outranks LD_LIBRARY_PATH, where upstream 7.2 may be.
$(STUBS): | $(STAGE)/lib/$(SONAME)
	@mkdir -p $(@D)
	@$(CC) -shared -nostdlib -s -o $@ $(LDFLAGS) -Wl,-soname,$(@F),-z,noexecstack,--no-as-needed \
		-Wl,--disable-new-dtags,-rpath,'$$ORIGIN/../..' $(STAGE)/lib/$(SONAME)

$(STAGE)/lib/papi-rs/compat/$(SONAME): | $(STUBS)
	@ln -sf ../../$(@F) $@

# For a prefix with a space in its path, the launcher preloads these by name.
$(STAGE)/lib/papi-rs/aliases/papi-rs-%: | $(STAGE)/lib/papi-rs/compat/%
	@mkdir -p $(@D) && ln -sf ../compat/$* $@
