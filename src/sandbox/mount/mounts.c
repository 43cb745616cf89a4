#include "session/sandbox/mounts.h"

#include "session/util/text.h"

static const char *const kind_names[] = {
	[MOUNT_READ_ONLY] = "read-only", [MOUNT_WRITABLE] = "writable",
	[MOUNT_DEVICE] = "device",	 [MOUNT_HIDE] = "hidden",
	[MOUNT_TMPFS] = "private",	 [MOUNT_FILE] = "generated",
	[MOUNT_SYMLINK] = "symlink",	 [MOUNT_TREE] = "copy-on-write",
	[MOUNT_VIEW] = "frozen",	 [MOUNT_PROC] = "private",
	[MOUNT_PTYS] = "private",	 [MOUNT_PINNED] = "read-only",
	[MOUNT_PRELOAD] = "generated",
};

const char *mount_kind_name(enum mount_kind kind)
{
	return kind_names[kind];
}

bool mount_is_bind(const struct mount *mount)
{
	return mount->kind <= MOUNT_DEVICE;
}

struct mount *mounts_add(struct mounts *mounts, enum mount_kind kind, const char *target,
			 const char *source, const char *reason)
{
	struct mount *mount = list_push(mounts);

	mount->kind = kind;
	mount->prepared = -1;
	mount->target = path_normalize("/", target);
	if (!source)
		source = mount_is_bind(mount) ? target : "";
	mount->source = xstrdup(source);
	mount->reason = xstrdup(reason);
	return mount;
}

static void add_layers(struct mount *mount, const struct project *project,
		       const struct stack *stack)
{
	list_each (layer, stack)
		strings_adopt(&mount->layers, layer_path(project, *layer));
}

struct mount *mounts_add_view(struct mounts *mounts, const struct project *project,
			      const struct stack *stack, const char *path, const char *target,
			      const char *reason)
{
	struct mount *mount = mounts_add(mounts, MOUNT_VIEW, target, path, reason);

	add_layers(mount, project, stack);
	return mount;
}

void mounts_add_trees(struct mounts *mounts, const struct session *session)
{
	static const char *const reasons[] = {
		[TREE_PROJECT] = "the project",	   [TREE_GIT] = "the git directory",
		[TREE_STATE] = "an agent's state", [TREE_HOME] = "the session's home",
		[TREE_CACHE] = "a cache",
	};

	list_each (tree, &session->now.trees) {
		AUTO_FREE char *work = format("%s" WORK_SUFFIX, tree->name);
		bool live = tree->kind == TREE_CACHE && access(tree->source, F_OK) == 0;
		struct mount *mount;

		/* See writable-system.h. */
		if (tree->kind == TREE_SYSTEM)
			continue;
		mount = mounts_add(mounts, MOUNT_TREE, tree->path, live ? tree->source : "",
				   reasons[tree->kind]);
		add_layers(mount, session->project, &tree->own);
		mount->disposable = tree->kind == TREE_HOME || tree->kind == TREE_CACHE;
		mount->work = session_path(session, work);
	}
}

static size_t depth_of(const struct mount *mount)
{
	size_t depth = 0;

	for (const char *c = mount->target; *c; c++)
		depth += *c == '/';
	return depth;
}

/* By insertion, which keeps equals in their order. */
void mounts_sort(struct mounts *mounts)
{
	for (size_t i = 1; i < mounts->len; i++) {
		struct mount moved = mounts->at[i];
		size_t depth = depth_of(&moved), place = i;

		for (; place && depth_of(&mounts->at[place - 1]) > depth; place--)
			mounts->at[place] = mounts->at[place - 1];
		mounts->at[place] = moved;
	}
}

void mounts_release(struct mounts *mounts)
{
	list_each (mount, mounts) {
		free(mount->target);
		free(mount->source);
		free(mount->reason);
		free(mount->work);
		close_fd(&mount->prepared);
		strings_release(&mount->layers);
	}
	free(take(mounts).at);
}

void mounts_write(const struct mounts *mounts, struct buffer *out)
{
	list_each (mount, mounts) {
		record_row(out, "mount");
		record_number(out, mount->kind);
		record_text(out, mount->target);
		record_text(out, mount->source);
		record_text(out, mount->reason);
		record_number(out, mount->optional);
		record_number(out, mount->disposable);
		record_text(out, mount->work ?: "");
		list_each (layer, &mount->layers)
			record_text(out, *layer);
	}
}

void mounts_read(struct mounts *mounts, struct record *record)
{
	uint64_t kind = record_get_number(record);
	const char *target = record_get_text(record);
	const char *source = record_get_text(record);
	struct mount *mount = mounts_add(mounts, kind, target, source, record_get_text(record));

	record->damaged |= kind >= ARRAY_SIZE(kind_names);
	mount->optional = record_get_number(record);
	mount->disposable = record_get_number(record);
	mount->work = xstrdup(record_get_text(record));
	record_get_rest(record, &mount->layers);
}
