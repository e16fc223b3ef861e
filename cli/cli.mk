# The papi command, with its links, manual pages and shell completions.

all: command
.PHONY: command

COMMAND_PROFILE := command-$(PROFILE)
COMMAND_FLAGS := --package papi-cli --profile $(COMMAND_PROFILE)

$(STAGE)/bin/papi: FORCE
	$(CARGO) rustc --target $(TARGET) $(COMMAND_FLAGS) --bin papi -- $(SYSROOT_FLAGS:%=-Clink-arg=%)
	@install -C -D -m 755 $(TARGET_DIR)/$(TARGET)/$(COMMAND_PROFILE)/papi $@

# The only program that is no link to the command.
$(STAGE)/bin/papi_hl_output_writer.py: cli/papi_hl_output_writer.py FORCE
	@install -C -D -m 755 $< $@

# The manual pages of section 3 are made from these.
COMMENTED_HEADERS := $(addprefix $(STAGE)/include/,papi.h papi_ext.h sde_lib.h papi.f90)

command: $(STAGE)/bin/papi $(STAGE)/bin/papi_hl_output_writer.py $(COMMENTED_HEADERS)
ifeq ($(TARGET),$(HOST))
	@$< generate $(STAGE)
else
	scripts/cargo-for $(HOST) run --target $(HOST) $(COMMAND_FLAGS) -- generate $(STAGE)
endif
