# The tests of `papi stat` and `papi doctor`.

TEST_TIERS += stat doctor hybrid guest-commands
.PHONY: stat-doctor-programs
STAT_DOCTOR := $(BUILD)/tests/stat-doctor
stat-doctor-programs: $(STAGE)/bin/papi $(STAT_DOCTOR)/subject $(STAT_DOCTOR)/confine

# Static, since `papi stat` must not need the dynamic loader.
$(STAT_DOCTOR)/%: tests/stat-doctor/%.c
	@mkdir -p $(@D)
	@$(CC) -std=gnu11 -O1 -static -pthread $(WARNINGS) $< -o $@

test-stat test-doctor test-hybrid: test-%: all stat-doctor-programs
	@tests/stat-doctor/$* $(STAGE) $(STAT_DOCTOR)

test-guest-commands:
	@MAKE="$(MAKE)" tests/stat-doctor/guest $(TARGET_DIR)
