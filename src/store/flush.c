#include "session/store/flush.h"

#include "session/util/quote.h"
#include "session/util/text.h"

/* Where the kernel does not tell, every process counts as a boot of its own. */
static struct id this_boot(void)
{
	static struct id boot;
	AUTO(buffer) text = { 0 };

	if (*boot.text)
		return boot;
	if (read_file(AT_FDCWD, "/proc/sys/kernel/random/boot_id", ID_SIZE, &text) == 0)
		buffer_resize(&text, strcspn(text.data, "\n"));
	if (!id_parse(buffer_text(&text), &boot))
		boot = id_generate();
	return boot;
}

struct write_epoch write_epoch_begin(void)
{
	return (struct write_epoch){ this_boot(), id_generate() };
}

bool write_epoch_in_this_boot(const struct write_epoch *epoch)
{
	return streq(epoch->boot.text, this_boot().text);
}

void write_epoch_write(const struct write_epoch *epoch, struct buffer *out)
{
	record_row(out, "written");
	record_text(out, epoch->boot.text);
	record_text(out, epoch->id.text);
}

void write_epoch_read(struct write_epoch *epoch, struct record *record)
{
	if (!id_parse(record_get_text(record), &epoch->boot) ||
	    !id_parse(record_get_text(record), &epoch->id))
		record->damaged = true;
}

static void load_flushed(const struct project *project, struct strings *ids)
{
	AUTO(record) record = { 0 };

	if (record_load(&record, project->dir, "flushed") == 0 && record_next(&record))
		record_get_rest(&record, ids);
}

bool write_epoch_is_intact(const struct project *project, const struct write_epoch *epoch)
{
	AUTO(strings) flushed = { 0 };

	if (write_epoch_in_this_boot(epoch))
		return true;
	load_flushed(project, &flushed);
	return strings_contain(&flushed, epoch->id.text);
}

int write_epochs_flush(const struct project *project, const struct write_epochs *ended,
		       struct error *err)
{
	AUTO(strings) flushed = { 0 };
	AUTO(buffer) out = { 0 };
	bool changed = false;
	int r;

	load_flushed(project, &flushed);
	record_row(&out, "flushed");
	list_each (epoch, ended) {
		bool known = strings_contain(&flushed, epoch->id.text);

		if (!known && !write_epoch_in_this_boot(epoch))
			continue;
		record_text(&out, epoch->id.text);
		changed |= !known;
	}
	if (!changed)
		return 0;
	if (syncfs(project->dir) < 0)
		return fail(err, errno, "cannot flush '%s'", quote(project->state_path));
	r = record_save(&out, project->dir, "flushed", DURABLE);
	return r < 0 ? fail(err, -r, "cannot flush '%s'", quote(project->state_path)) : 0;
}
