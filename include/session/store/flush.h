/*
 * Layers are written without syncing, so a power cut can tear them. A record therefore says in
 * which boot, and in which spell of writing, its layers were last touched. Upkeep flushes the
 * filesystem, and then lists the spells that had ended in the project's record "flushed".
 */
#pragma once

#include "session/store/project.h"
#include "session/util/record.h"

struct write_epoch {
	struct id boot, id;
};

struct write_epoch write_epoch_begin(void);
bool write_epoch_in_this_boot(const struct write_epoch *write_epoch);
/* False if a power cut may have come between the writing and the flush. */
bool write_epoch_is_intact(const struct project *project, const struct write_epoch *write_epoch);

/* A row with the key "written". */
void write_epoch_write(const struct write_epoch *write_epoch, struct buffer *out);
void write_epoch_read(struct write_epoch *write_epoch, struct record *record);

struct write_epochs {
	LIST_OF(struct write_epoch);
};

/* Makes these ended spells, which are all that the project has, safe from a power cut. */
int write_epochs_flush(const struct project *project, const struct write_epochs *ended,
		       struct error *err);
