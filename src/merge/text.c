#include "session/merge/text.h"

#include "session/diff/libraries.h"
#include "session/diff/lines.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <pthread.h>
#include <sys/param.h>

#define PROJECT_LABEL "project"
#define SESSION_LABEL "session"
#define BASE_LABEL "base"

struct sides {
	struct buffer base, project, session;
	unsigned int marker_size; /* 0 for the default */
};

static void sides_release(struct sides *sides)
{
	buffer_release(&sides->base);
	buffer_release(&sides->project);
	buffer_release(&sides->session);
}

/* Returns TEXT_CLEAN if it can be merged, or another outcome. */
static int judge_side(const struct buffer *content)
{
	if (text_is_binary(content))
		return TEXT_BINARY;
	return content->len > TEXT_MAX_SIZE ||
			       count_lines(content->data, content->len) > TEXT_MAX_LINES
		       ? TEXT_TOO_LARGE
		       : TEXT_CLEAN;
}

/* The same, or an error. */
static int read_side(const struct version *version, struct buffer *content, struct error *err)
{
	int r;

	if (version->mode && !S_ISREG(version->mode))
		return TEXT_BINARY;
	r = version->size > TEXT_MAX_SIZE ? -EFBIG : version_read(version, TEXT_MAX_SIZE, content);
	if (r == -EFBIG)
		return TEXT_TOO_LARGE;
	if (r < 0)
		return fail(err, -r, "cannot read '%s'", quote(version->path));
	return judge_side(content);
}

static git_merge_file_input merge_input(const struct buffer *content)
{
	return (git_merge_file_input){
		.version = GIT_MERGE_FILE_INPUT_VERSION,
		.ptr = buffer_text(content),
		.size = content->len,
	};
}

/* Returns 1 if `out` has conflict markers. */
static int merge_sides(const struct sides *sides, git_merge_file_favor_t favor, uint32_t flags,
		       struct buffer *out, struct error *err)
{
	const git_merge_file_input base = merge_input(&sides->base),
				   project = merge_input(&sides->project),
				   session = merge_input(&sides->session);
	const git_merge_file_options options = {
		.version = GIT_MERGE_FILE_OPTIONS_VERSION,
		.ancestor_label = BASE_LABEL,
		.our_label = PROJECT_LABEL,
		.their_label = SESSION_LABEL,
		.favor = favor,
		.flags = flags,
		.marker_size = sides->marker_size,
	};
	git_merge_file_result result = { 0 };
	bool conflicts;

	buffer_release(out);
	if (libgit2.git_merge_file(&result, &base, &project, &session, &options) < 0)
		return refuse(err, EIO, "cannot merge: %s", libgit2_error());
	buffer_add(out, result.ptr, result.len);
	conflicts = !result.automergeable;
	libgit2.git_merge_file_result_free(&result);
	return conflicts;
}

int text_merge_for_session(const struct buffer *base, const struct buffer *project,
			   const struct buffer *session, struct buffer *result, struct error *err)
{
	const struct sides borrowed = { .base = *base, .project = *project, .session = *session };
	int r;

	if (judge_side(base) != TEXT_CLEAN || judge_side(project) != TEXT_CLEAN ||
	    judge_side(session) != TEXT_CLEAN)
		return 1;
	r = libgit2_load(err);
	if (r < 0)
		return r;
	return merge_sides(&borrowed, GIT_MERGE_FILE_FAVOR_THEIRS, 0, result, err);
}

struct marker {
	char sign;
	const char *label;
};

static const struct marker opening_marker = { '<', " " PROJECT_LABEL }, middle_marker = { '=', "" },
			   closing_marker = { '>', " " SESSION_LABEL };

/* It has at least `size` signs, and ends as the file's lines do. */
static bool starts_with_marker(const char *text, const struct marker *marker, size_t size)
{
	size_t signs = strspn(text, (const char[]){ marker->sign, '\0' });
	const char *rest = signs < size ? NULL : skip_prefix(text + signs, marker->label);

	return rest && (!*rest || *rest == '\n' || *rest == '\r');
}

static size_t find_marker(const struct lines *lines, struct range range,
			  const struct marker *marker, size_t size)
{
	while (range.start < range.end &&
	       !starts_with_marker(line_text(lines, range.start), marker, size))
		range.start++;
	return range.start;
}

/* The session's clean changes shift the lines, so the markers are traced back to the project's. */
static int locate_conflict(struct text_merge *merge, const struct buffer *project,
			   struct error *err)
{
	size_t size = merge->rule.marker_size ?: DEFAULT_MARKER_SIZE;
	AUTO(line_diff) diff = { 0 };
	int r = line_diff_make(&diff, project, &merge->content, err);

	merge->first_line = merge->last_line = 1;
	list_each (added, &diff.replacements) {
		size_t opening = find_marker(&diff.new, added->new, &opening_marker, size), middle;

		if (opening == added->new.end)
			continue;
		middle = find_marker(&diff.new, (struct range){ opening, diff.new.count },
				     &middle_marker, size);
		merge->first_line = MAX(1, MIN(added->old.end + 1, diff.old.count));
		merge->last_line = MAX(merge->first_line,
				       MIN(added->old.end + middle - opening - 1, diff.old.count));
		break;
	}
	return r;
}

static int merge_text(struct text_merge *merge, const struct sides *sides, enum strategy strategy,
		      struct error *err)
{
	int r = libgit2_load(err);

	if (r < 0)
		return r;
	/*
	 * `git merge` aligns lines by histogram, which libgit2 does not offer. Patience is its near
	 * relation, and Myers finds most of what they miss.
	 */
	r = merge_sides(sides, GIT_MERGE_FILE_FAVOR_NORMAL, GIT_MERGE_FILE_DIFF_PATIENCE,
			&merge->content, err);

	if (r > 0)
		r = merge_sides(sides, GIT_MERGE_FILE_FAVOR_NORMAL, 0, &merge->content, err);
	if (r <= 0)
		return r;
	if (merge->rule.method == MERGE_UNION)
		return merge_sides(sides, GIT_MERGE_FILE_FAVOR_UNION, GIT_MERGE_FILE_DIFF_PATIENCE,
				   &merge->content, err);
	merge->outcome = TEXT_CONFLICT;
	r = locate_conflict(merge, &sides->project, err);
	if (r < 0)
		return r;
	if (strategy == STRATEGY_MARKERS && merge->rule.shows_base)
		r = merge_sides(sides, GIT_MERGE_FILE_FAVOR_NORMAL, GIT_MERGE_FILE_STYLE_DIFF3,
				&merge->content, err);
	if (strategy == STRATEGY_MARKERS)
		return r;
	buffer_release(&merge->content);
	if (strategy == STRATEGY_STOP)
		return 0;
	return merge_sides(sides,
			   strategy == STRATEGY_PROJECT ? GIT_MERGE_FILE_FAVOR_OURS
							: GIT_MERGE_FILE_FAVOR_THEIRS,
			   0, &merge->content, err);
}

/* Returns TEXT_CLEAN if all three can be merged as text, another outcome if not, or -errno. */
static int read_sides(struct sides *sides, const struct version *base,
		      const struct version *project, const struct version *session,
		      struct error *err)
{
	int r = read_side(base, &sides->base, err);

	if (r != TEXT_CLEAN)
		return r;
	r = read_side(project, &sides->project, err);
	if (r != TEXT_CLEAN)
		return r;
	return read_side(session, &sides->session, err);
}

int text_merge(struct text_merge *merge, const struct version *base, const struct version *project,
	       const struct version *session, enum strategy strategy, struct error *err)
{
	static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
	AUTO(sides) sides = { .marker_size = merge->rule.marker_size };
	int r;

	pthread_mutex_lock(&turn);
	r = read_sides(&sides, base, project, session, err);
	merge->outcome = MAX(r, TEXT_CLEAN);
	if (r == TEXT_CLEAN)
		r = merge_text(merge, &sides, strategy, err);
	pthread_mutex_unlock(&turn);
	return MIN(r, 0);
}

/* Whether merging the change from `base` to `session` adds to `project`, conflicts aside. */
static int adds_anything(const struct sides *sides, struct error *err)
{
	AUTO(buffer) merged = { 0 };
	int r = libgit2_load(err);

	if (r < 0)
		return r;
	r = merge_sides(sides, GIT_MERGE_FILE_FAVOR_OURS, 0, &merged, err);
	if (r < 0)
		return r;
	return merged.len != sides->project.len ||
	       memcmp(buffer_text(&merged), buffer_text(&sides->project), merged.len) != 0;
}

int text_lacks_change(const struct version *version, const struct version *from,
		      const struct version *to, struct error *err)
{
	AUTO(sides) sides = { 0 };
	int r = read_sides(&sides, from, version, to, err);

	return r == TEXT_CLEAN ? adds_anything(&sides, err) : MIN(r, 0);
}

int text_drops_change(const struct version *version, struct buffer *from, const struct version *to,
		      struct error *err)
{
	AUTO(sides) sides = { .base = take(from) };
	int r = judge_side(&sides.base);

	if (r != TEXT_CLEAN)
		return MIN(r, 0);
	r = read_side(version, &sides.project, err);
	if (r != TEXT_CLEAN)
		return MIN(r, 0);
	r = read_side(to, &sides.session, err);
	if (r != TEXT_CLEAN)
		return MIN(r, 0);
	r = adds_anything(&sides, err);
	if (r <= 0)
		return r;
	/* If reversing the change has any effect, part of it is still there. */
	swap(&sides.base, &sides.session);
	r = adds_anything(&sides, err);
	if (r < 0)
		return r;
	return !r;
}

void text_merge_release(struct text_merge *merge)
{
	buffer_release(&merge->content);
}

static bool has_marker(const struct buffer *content, const struct marker *marker)
{
	const char *line = buffer_text(content), *end = line + content->len;

	while (!starts_with_marker(line, marker, DEFAULT_MARKER_SIZE)) {
		line = memchr(line, '\n', end - line);
		if (!line)
			return false;
		line++;
	}
	return true;
}

int text_has_markers(const struct version *version)
{
	/* Both sides, and a marker for every other line. */
	const int64_t largest = 3 * TEXT_MAX_SIZE;
	/* `git checkout --merge` writes the conflict anew, with git's labels. */
	const struct marker markers[] = {
		opening_marker, closing_marker, { '<', " ours" }, { '>', " theirs" }
	};
	AUTO(buffer) content = { 0 };
	int r;

	if (!S_ISREG(version->mode) || version->size > largest)
		return 0;
	r = version_read(version, largest, &content);
	if (r < 0)
		return r;
	for (size_t i = 0; i < ARRAY_SIZE(markers); i++)
		if (has_marker(&content, &markers[i]))
			return !text_is_binary(&content);
	return 0;
}
