/* A line is a record's row: "OUTCOME TIME PID TRUNCATED DIRECTORY PROGRAM ARGUMENT...". */
#include "session/sandbox/command-log.h"

#include "session/fs/access.h"
#include "session/util/quote.h"
#include "session/util/record.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <stdio.h>
#include <sys/param.h>

/* Longer than any line. The hole keeps this far from the lines that are read. */
#define MARGIN (1 << 20)

static const struct {
	const char *name, *meaning;
} outcomes[COMMAND_OUTCOME_COUNT] = {
	[COMMAND_STARTED] = { "started", "" },
	[COMMAND_DENIED] = { "denied", "(denied) " },
	[COMMAND_UNREADABLE] = { "unreadable", "(an unknown program, from a closed process) " },
	[COMMAND_LOG_FULL] = { "log-full",
			       "(the log is full: of the rest, it keeps the last 16 MB)" },
	[COMMAND_UNWATCHED] = { "unwatched", "(the programs of this run are not on record)" },
	[COMMAND_LOST] = { "lost", "(programs are missing: the log could not be written)" },
};

const char *command_outcome_name(enum command_outcome outcome)
{
	return outcomes[outcome].name;
}

/* The caller chooses argv[0] freely, so it stands for the program only if it has the same name. */
void command_describe(const struct command_entry *entry, struct buffer *out)
{
	const struct strings *arguments = &entry->arguments;
	bool is_named = arguments->len && streq(arguments->at[0], path_name(entry->program));

	buffer_add_text(out, outcomes[entry->outcome].meaning);
	if (*entry->program)
		buffer_add_shell_word(out, is_named ? arguments->at[0] : entry->program);
	for (size_t i = 1; i < arguments->len; i++) {
		buffer_add_text(out, " ");
		buffer_add_shell_word(out, arguments->at[i]);
	}
	if (entry->truncated)
		buffer_add_text(out, " (and more)");
}

int command_log_open(int dir)
{
	return tree_open(dir, COMMAND_LOG, O_WRONLY | O_CREAT | O_APPEND);
}

static void add_line(struct buffer *out, const struct command_entry *entry)
{
	AUTO(buffer) row = { 0 };

	record_row(&row, outcomes[entry->outcome].name);
	record_number(&row, clock_now(CLOCK_REALTIME) / 1000000);
	record_number(&row, entry->pid);
	record_number(&row, entry->truncated);
	record_text(&row, entry->directory ?: "");
	record_text(&row, entry->program ?: "");
	list_each (argument, &entry->arguments)
		record_text(&row, *argument);
	buffer_format(out, "%s\n", row.data);
}

static int drop_middle(int log, off_t size)
{
	off_t start = COMMAND_LOG_HEAD + MARGIN;
	off_t end = (size - COMMAND_LOG_TAIL - MARGIN) / MARGIN * MARGIN;

	if (end <= start)
		return 0;
	return fallocate(log, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, start, end - start);
}

void command_log_add(int log, const struct command_entry *entry)
{
	static bool has_lost;
	off_t size = lseek(log, 0, SEEK_END);
	AUTO(buffer) lines = { 0 };
	AUTO(buffer) out = { 0 };

	if (size < 0 || drop_middle(log, size) < 0)
		return;
	if (has_lost) {
		/* The write that failed may have left half a line. */
		buffer_add_text(&lines, "\n");
		add_line(&lines, &(struct command_entry){ .outcome = COMMAND_LOST });
	}
	add_line(&lines, entry);
	if (size < COMMAND_LOG_HEAD && size + lines.len >= COMMAND_LOG_HEAD)
		add_line(&out, &(struct command_entry){ .outcome = COMMAND_LOG_FULL });
	buffer_add(&out, lines.data, lines.len);
	has_lost = write_all(log, out.data, out.len) < 0;
}

/* What a power cut or a full disk has damaged is passed over. */
static void visit_line(const char *line, size_t len,
		       void (*visit)(const struct command_entry *, void *context), void *context)
{
	struct command_entry entry = { 0 };
	AUTO(record) record = { 0 };
	AUTO(buffer) bytes = { 0 };
	const char *name;

	buffer_add(&bytes, line, len - 1);
	record_end(&bytes);
	if (record_parse(&record, &bytes) < 0 || !(name = record_next(&record)))
		return;
	while (entry.outcome < COMMAND_OUTCOME_COUNT && !streq(name, outcomes[entry.outcome].name))
		entry.outcome++;
	entry.time = record_get_number(&record);
	entry.pid = record_get_number(&record);
	entry.truncated = record_get_number(&record);
	entry.directory = record_get_text(&record);
	entry.program = record_get_text(&record);
	record_get_rest(&record, &entry.arguments);
	if (entry.outcome < COMMAND_OUTCOME_COUNT && !record.damaged)
		visit(&entry, context);
	strings_release(&entry.arguments);
}

/* Returns the length of the next line, if it is whole. One without its end is being written. */
static ssize_t read_line(int dir, FILE *log, off_t *position, char **line, size_t *capacity)
{
	struct stat st;
	ssize_t len;

	if (*position >= COMMAND_LOG_HEAD && fstat(fileno(log), &st) == 0 &&
	    st.st_size - *position > COMMAND_LOG_TAIL + MARGIN / 2) {
		*position = MAX(*position, command_log_tail(dir, COMMAND_LOG_TAIL));
		fseeko(log, *position, SEEK_SET);
	}
	len = getline(line, capacity, log);
	return len > 0 && (*line)[len - 1] == '\n' ? len : 0;
}

int command_log_read(int dir, off_t *position,
		     void (*visit)(const struct command_entry *, void *context), void *context)
{
	AUTO_FD int fd = tree_open_file(dir, COMMAND_LOG);
	AUTO_FREE char *line = NULL;
	size_t capacity = 0;
	FILE *log;
	int r;

	if (fd < 0)
		return fd == -ENOENT ? 0 : fd;
	if (lseek(fd, *position, SEEK_SET) < 0)
		return or_errno(-1);
	log = fdopen(take_fd(&fd), "r");
	if (!log)
		out_of_memory();
	for (ssize_t len; (len = read_line(dir, log, position, &line, &capacity));) {
		visit_line(line, len, visit, context);
		*position += len;
	}
	r = ferror(log) ? -EIO : 0;
	fclose(log);
	return r;
}

off_t command_log_tail(int dir, off_t bytes)
{
	struct stat st;
	AUTO_FD int fd = tree_open_regular(dir, COMMAND_LOG, &st);
	char block[4096];

	/* Back to the start of a line, so that even a long last entry is whole. */
	for (off_t end = fd < 0 ? 0 : st.st_size - bytes; end > 0; end -= sizeof(block)) {
		off_t start = end > (off_t)sizeof(block) ? end - (off_t)sizeof(block) : 0;
		ssize_t len = pread(fd, block, end - start, start);
		const char *newline = len > 0 ? memrchr(block, '\n', len) : NULL;

		if (newline)
			return start + (newline + 1 - block);
	}
	return 0;
}
