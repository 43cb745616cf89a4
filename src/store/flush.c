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

struct spell spell_begin(void)
{
	return (struct spell){ this_boot(), id_generate() };
}

bool spell_in_this_boot(const struct spell *spell)
{
	return streq(spell->boot.text, this_boot().text);
}

void spell_write(const struct spell *spell, struct buffer *out)
{
	record_row(out, "written");
	record_text(out, spell->boot.text);
	record_text(out, spell->id.text);
}

void spell_read(struct spell *spell, struct record *record)
{
	if (!id_parse(record_get_text(record), &spell->boot) ||
	    !id_parse(record_get_text(record), &spell->id))
		record->damaged = true;
}

static void load_flushed(const struct project *project, struct strings *ids)
{
	AUTO(record) record = { 0 };

	if (record_load(&record, project->dir, "flushed") == 0 && record_next(&record))
		record_get_rest(&record, ids);
}

bool spell_is_intact(const struct project *project, const struct spell *spell)
{
	AUTO(strings) flushed = { 0 };

	if (spell_in_this_boot(spell))
		return true;
	load_flushed(project, &flushed);
	return strings_contain(&flushed, spell->id.text);
}

int spells_flush(const struct project *project, const struct spells *ended, struct error *err)
{
	AUTO(strings) flushed = { 0 };
	AUTO(buffer) out = { 0 };
	bool news = false;
	int r;

	load_flushed(project, &flushed);
	record_row(&out, "flushed");
	list_each (spell, ended) {
		bool known = strings_contain(&flushed, spell->id.text);

		if (!known && !spell_in_this_boot(spell))
			continue;
		record_text(&out, spell->id.text);
		news |= !known;
	}
	if (!news)
		return 0;
	r = or_errno(syncfs(project->dir)) ?: record_save(&out, project->dir, "flushed", DURABLE);
	return r < 0 ? fail(err, -r, "cannot flush '%s'", quote(project->state_path)) : 0;
}
