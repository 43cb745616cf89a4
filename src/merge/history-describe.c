/* What a review must show of a history: its commits, its held paths, and notices. */
#include "session/config/policy.h"
#include "session/merge/classify.h"
#include "session/merge/history-landing.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#define NAMES_SHOWN 10

/* A stash is shown as one commit, though git keeps it as two or three. */
static bool is_part_of_stash(const struct homecoming *home, const struct revision *revision)
{
	list_each (id, &home->own.stashes) {
		const struct revision *stash = revisions_find(&home->aside, id);

		for (size_t i = 1; stash && i < stash->parents.len; i++)
			if (oid_equal(&stash->parents.at[i], &revision->id))
				return skip_prefix(revision->message, "index on ") ||
				       skip_prefix(revision->message, "untracked files on ");
	}
	return false;
}

static void list_revisions(struct history *history, const struct homecoming *home,
			   const struct revisions *revisions)
{
	list_each (revision, revisions)
		if (!revision->landed && !is_part_of_stash(home, revision))
			*list_push(&history->commits) = (struct history_commit){
				.id = revision->id,
				.author = person_name(revision->author),
				.subject = revision_subject(revision),
				.repository = xstrdup(home->module->work_tree),
				.aside = revisions == &home->aside,
			};
}

static void find_held_in(struct history *history, const struct homecoming *home,
			 const struct policy *policy, const struct changes *changes,
			 const struct deltas *deltas)
{
	list_each (delta, deltas) {
		AUTO_FREE char *path = path_join(home->module->work_tree, delta->path);
		const struct change *change = changes_find(changes, path);
		enum path_class class = policy_judge(policy, path, false).class;

		if (class == PATH_HELD || class == PATH_HIDDEN ||
		    (change && change->class == CHANGE_HELD))
			strings_adopt(&history->held, take(&path));
	}
}

static void find_held(struct history *history, const struct homecoming *home,
		      const struct policy *policy)
{
	const struct changes *changes = &history->landing->work->trees.at[0].changes;
	bool any_new = false, any_merge = false;

	list_each (revision, &home->line) {
		any_new |= !revision->landed;
		any_merge |= revision->parents.len != 1;
		if (!revision->landed)
			find_held_in(history, home, policy, changes, &revision->deltas);
	}
	/* A stash or a side branch replaces no file, so it cannot throw away the user's work. */
	list_each (revision, &home->aside)
		find_held_in(history, home, policy, &(struct changes){ 0 }, &revision->deltas);
	/* A merge can bring back an old version, and then shows no change of its own. */
	if (any_new && any_merge)
		find_held_in(history, home, policy, changes, &home->net);
}

static void say_of_paths(struct history *history, const struct homecoming *home, const char *what,
			 const struct strings *paths)
{
	AUTO(buffer) names = { 0 };

	for (size_t i = 0; i < paths->len && i < NAMES_SHOWN; i++)
		buffer_format(&names, "%s%s", i ? ", " : "", quote(paths->at[i]));
	if (paths->len > NAMES_SHOWN)
		buffer_format(&names, " and %zu more", paths->len - NAMES_SHOWN);
	if (paths->len)
		homecoming_say(home, &history->notices, "%s %s", what, names.data);
}

static void describe_files(struct history *history, const struct homecoming *home)
{
	AUTO(strings) swept = { 0 };

	list_each (delta, &home->merger.swept)
		strings_add(&swept, delta->path);
	say_of_paths(history, home, "the commits take in your uncommitted changes to", &swept);
	say_of_paths(history, home, "the commits have other content than the diff shows for",
		     &home->unseen);
}

static void describe_survey(struct history *history)
{
	const struct landing *landing = history->landing;
	struct strings *notices = &history->notices;

	if (landing->problem)
		strings_adopt(notices,
			      format("the session's history cannot be read: %s", landing->problem));
	if (landing->unfinished)
		strings_adopt(notices,
			      format("the session is in the middle of %s", landing->unfinished));
	if (landing->survey.reconfigured)
		strings_add(notices, "changes to git's config and hooks stay in the session");
	list_each (dir, &landing->survey.new_modules)
		strings_adopt(notices,
			      format("the new submodule's repository '%s' stays in the session",
				     quote(*dir)));
}

int history_describe(struct history *history, const struct settings *settings, struct error *err)
{
	const struct landing *landing = history->landing;
	struct policy *policy = NULL;
	int r = landing->homecomings.len ? project_policy(&policy, landing->facts, settings, err)
					 : 0;

	for (size_t i = 0; r >= 0 && i < landing->homecomings.len; i++) {
		const struct homecoming *home = &landing->homecomings.at[i];

		list_revisions(history, home, &home->line);
		list_revisions(history, home, &home->aside);
		find_held(history, home, policy);
		if (!landing->unfinished)
			homecoming_describe(home, &history->notices);
		describe_files(history, home);
	}
	strings_sort(&history->held);
	describe_survey(history);
	policy_free(policy);
	return r;
}
