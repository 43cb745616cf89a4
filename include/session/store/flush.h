/*
 * Layers are written without syncing, so a power cut can tear them. A write epoch is one period of
 * writing, such as one run of a session. Each record names the boot and the epoch in which its
 * layers were last written. Maintenance flushes the filesystem, and then lists the epochs that had
 * ended in the project's record "flushed". An epoch of an earlier boot that is not listed there
 * may have lost data.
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

/* Makes these epochs safe from a power cut. `ended` must hold every ended epoch of the project. */
int write_epochs_flush(const struct project *project, const struct write_epochs *ended,
		       struct error *err);
