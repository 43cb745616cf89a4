/* Deciding what becomes of the branch on which the agent ended, and saying so. */
#include "history/import.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#define NAMES_SHOWN 10

int homecoming_aim(struct homecoming *home, const struct landing *landing, struct oid onto,
		   struct error *err)
{
	const struct oid *start = oid_is_null(&home->from) ? &home->base.head : &home->from;
	AUTO(aliases) earlier = { 0 };
	AUTO(buffer) range = { 0 };
	AUTO(oids) gained = { 0 };
	int r = 0;

	home->onto = onto;
	home->tip = (struct oid){ 0 };
	range_include(&range, &onto);
	range_exclude(&range, start);
	if (home->line.len && !oid_is_null(&onto) && !oid_equal(&onto, start)) {
		r = list_commits(&home->merger.git, &range, &gained, err);
		aliases_recall(landing->project, &earlier);
	}
	list_each (revision, &home->line) {
		revision->landed = oids_have(&gained, &revision->id);
		revision->replayed = revision->id;
	}
	list_each (alias, &earlier) {
		struct revision *revision = revisions_find(&home->line, &alias->old);

		if (revision && !revision->landed && oids_have(&gained, &alias->new)) {
			revision->landed = true;
			revision->replayed = alias->new;
		}
	}
	return r;
}

bool homecoming_is_ahead(const struct homecoming *home)
{
	if (oid_equal(&home->onto, &home->from) || oid_equal(&home->onto, &home->own.head) ||
	    revisions_find(&home->line, &home->onto))
		return true;
	/* A new branch may start anywhere, but an old one that the user has rewound stays so. */
	list_each (revision, &home->line)
		list_each (parent, &revision->parents)
			if (oid_is_null(&home->from) && oid_equal(parent, &home->onto))
				return true;
	return false;
}

static size_t count_landed(const struct homecoming *home)
{
	size_t count = 0;

	list_each (revision, &home->line)
		count += revision->landed;
	return count;
}

static bool stays(const struct homecoming *home)
{
	return oid_equal(&home->own.head, &home->base.head) &&
	       (!home->own.branch || refs_same_branch(&home->own, &home->base));
}

/* Returns an enum course. */
static int find_course(const struct homecoming *home, bool is_checkout, struct error *err)
{
	bool same_branch = refs_same_branch(&home->own, &home->base);
	int r = is_ancestor(&home->merger.git, &home->from, &home->own.head, err);

	if (r < 0)
		return r;
	if (!home->own.branch && !(r && same_branch && is_checkout))
		return COURSE_DETACHED;
	if (!r)
		return COURSE_REWRITTEN;
	if (!oid_is_null(&home->from) && oid_is_null(&home->onto))
		return COURSE_GONE;
	if (oid_is_null(&home->onto) && refs_clash(&home->project, homecoming_target(home)))
		return COURSE_TAKEN;
	r = is_checkout ? 0 : branch_is_checked_out(&home->merger.git, home->own.branch, err);
	if (r)
		return r < 0 ? r : COURSE_IN_USE;
	if (homecoming_is_ahead(home))
		return COURSE_FORWARD;
	return same_branch || !oid_is_null(&home->from) || count_landed(home) ? COURSE_REPLAY
									      : COURSE_TAKEN;
}

int homecoming_choose(struct homecoming *home, const struct landing *landing, struct error *err)
{
	bool is_checkout = refs_same_branch(&home->own, &home->project) && !home->nested_out;
	int r = homecoming_aim(home, landing, refs_find(&home->project, homecoming_target(home)),
			       err);

	if (r >= 0)
		r = stays(home) ? COURSE_STAY : find_course(home, is_checkout, err);
	if (r < 0)
		return r;
	home->course = r;
	home->keeps_out = home->nested_out || home->course > COURSE_REWRITTEN ||
			  (home->course != COURSE_STAY && !is_checkout);
	return 0;
}

void homecoming_say(const struct homecoming *home, struct strings *lines, const char *template, ...)
{
	struct buffer line = { 0 };
	va_list args;

	if (*home->repo->work_tree)
		buffer_format(&line, "in '%s': ", quote(home->repo->work_tree));
	va_start(args, template);
	buffer_vformat(&line, template, args);
	va_end(args);
	strings_adopt(lines, line.data);
}

void homecoming_say_paths(const struct homecoming *home, struct strings *lines,
			  const struct strings *paths, const char *template, ...)
{
	AUTO(buffer) line = { 0 };
	va_list args;

	if (!paths->len)
		return;
	va_start(args, template);
	buffer_vformat(&line, template, args);
	va_end(args);
	for (size_t i = 0; i < paths->len && i < NAMES_SHOWN; i++)
		buffer_format(&line, "%s %s", i ? "," : "", quote(paths->at[i]));
	if (paths->len > NAMES_SHOWN)
		buffer_format(&line, " and %zu more", paths->len - NAMES_SHOWN);
	homecoming_say(home, lines, "%s", line.data);
}

static void describe_move(const struct homecoming *home, struct strings *lines)
{
	const char *branch = branch_name(home->own.branch);
	size_t count = home->line.len - count_landed(home);

	if (!count && home->repository && oid_is_null(&home->onto) && !oid_is_null(&home->own.head))
		homecoming_say(home, lines, "'%s' is a new branch", branch);
	else if (count && home->course == COURSE_REPLAY)
		homecoming_say(home, lines, "'%s' has moved, and gets %zu commit%s replayed on top",
			       branch, count, plural(count));
	else if (count)
		homecoming_say(home, lines, "'%s' gets %zu commit%s", branch, count, plural(count));
}

void homecoming_describe(const struct homecoming *home, struct strings *lines)
{
	static const char *const reasons[] = {
		[COURSE_REWRITTEN] = "the session has rewritten its commits",
		[COURSE_GONE] = "the project no longer has it",
		[COURSE_TAKEN] = "the project has another branch by that name",
		[COURSE_IN_USE] = "it is checked out elsewhere",
	};

	if (!home->repository)
		homecoming_say(
			home, lines, "%s",
			*home->repo->work_tree
				? "a new repository, without the session's config and remotes"
				: "the project becomes a git repository");
	if (home->course <= COURSE_REPLAY)
		describe_move(home, lines);
	else if (reasons[home->course])
		homecoming_say(home, lines, "'%s' is left as it is: %s",
			       branch_name(home->own.branch), reasons[home->course]);
	if (home->course == COURSE_REWRITTEN && !home->keeps_out)
		homecoming_say(home, lines, "the session's changes arrive uncommitted");
	if (home->keeps_out && !home->nested_out)
		homecoming_say(
			home, lines, "the session ended on %s'%s', so your checkout stays as it is",
			home->own.branch ? "" : "a detached ", branch_name(home->own.branch));
}
