# libsde, under upstream's file names.

.PHONY: libsde
all: libsde
libsde: $(addprefix $(STAGE)/,lib/libsde.so.1 lib/libsde.a include/sde_lib.h include/sde_lib.hpp)

# It is too small to gain from link-time optimisation, so it has the command's profile.
$(BUILD)/sde-rust.a: FORCE
	$(CARGO) build --package papi-sde --target $(TARGET) --profile $(COMMAND_PROFILE)
	@install -C -D -m 644 $(TARGET_DIR)/$(TARGET)/$(COMMAND_PROFILE)/libsde.a $@

$(BUILD)/sde.o: $(BUILD)/sde-rust.a scripts/prelink
	CROSS=$(CROSS) EXPORTS='^(papi_sde|sde_ti|_sde)_' scripts/prelink $< $@ --strip-debug

$(STAGE)/lib/libsde.a: $(BUILD)/sde.o
	@mkdir -p $(@D) && rm -f $@
	$(CROSS)ar crsD $@ $<

# nodelete: PAPI keeps its functions.
$(STAGE)/lib/libsde.so.1: $(BUILD)/sde.o
	@mkdir -p $(@D)
	$(CC) -shared $< -o $@.0 -Wl,-soname,$(@F),-Bsymbolic-functions,--as-needed \
		-Wl,-z,nodelete,-z,now,-z,relro,-z,defs,-z,noexecstack $(LDFLAGS) -lpthread -ldl
	@ln -sf $(@F).0 $@ && ln -sf $(@F).0 $(@D)/libsde.so

$(STAGE)/include/sde_lib.%: sde/include/sde_lib.%
	@install -D -m 644 $< $@
