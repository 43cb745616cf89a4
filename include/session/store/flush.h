/*
 * Layers are written without syncing, so a power cut can tear them. A record therefore says in
 * which boot, and in which spell of writing, its layers were last touched. Upkeep flushes the
 * filesystem, and then lists the spells that had ended in the project's record "flushed".
 */
#pragma once

#include "session/store/project.h"
#include "session/util/record.h"

struct spell {
	struct id boot, id;
};

struct spell spell_begin(void);
bool spell_in_this_boot(const struct spell *spell);
/* False if a power cut may have come between the writing and the flush. */
bool spell_is_intact(const struct project *project, const struct spell *spell);

/* A row with the key "written". */
void spell_write(const struct spell *spell, struct buffer *out);
void spell_read(struct spell *spell, struct record *record);

struct spells {
	LIST_OF(struct spell);
};

/* Makes these ended spells, which are all that the project has, safe from a power cut. */
int spells_flush(const struct project *project, const struct spells *ended, struct error *err);
