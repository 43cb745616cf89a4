#include "session/diff/selection.h"

/* One flag for each change of one list. */
struct selection_flags {
	const struct change *first;
	size_t count;
	bool *flags;
};

static bool *find_flag(const struct selection *selection, const struct change *change)
{
	list_each (list, selection) {
		size_t index = ((uintptr_t)change - (uintptr_t)list->first) / sizeof(*change);

		if (index < list->count)
			return &list->flags[index];
	}
	return NULL;
}

void selection_set(struct selection *selection, const struct changes *changes,
		   const struct change *change, bool selected)
{
	bool *flag = find_flag(selection, change);

	if (!flag) {
		bool *flags = xcalloc(changes->len, sizeof(*flags));

		*list_push(selection) =
			(struct selection_flags){ changes->at, changes->len, flags };
		flag = &flags[change - changes->at];
	}
	*flag = selected;
}

bool selection_has(const struct selection *selection, const struct change *change)
{
	const bool *flag;

	if (!selection)
		return version_is_copyable(&change->new);
	flag = find_flag(selection, change);
	return flag && *flag;
}

bool selection_has_any(const struct selection *selection, const struct changes *changes)
{
	list_each (change, changes)
		if (selection_has(selection, change))
			return true;
	return false;
}

void selection_complete(struct selection *selection, const struct changes *changes)
{
	/* From the end, so that what a directory holds is settled before the directory. */
	list_each_reverse (change, changes) {
		bool is_selected = selection_has(selection, change);
		size_t below, selected = 0;

		if (S_ISDIR(change->old.mode) == S_ISDIR(change->new.mode))
			continue;
		below = changes_below(changes, change);
		if (!below)
			continue;
		for (size_t i = 1; i <= below; i++)
			selected += selection_has(selection, &change[i]);

		if (S_ISDIR(change->old.mode)) {
			/* What is to replace a directory that stays meets a conflict there. */
			if (!change->new.mode)
				selection_set(selection, changes, change, selected == below);
		} else if (!change->old.mode || is_selected || change->class != CHANGE_HELD) {
			selection_set(selection, changes, change,
				      selected || (is_selected && change->old.mode));
		} else {
			/* The directory would replace something held. */
			for (size_t i = 1; i <= below; i++)
				selection_set(selection, changes, &change[i], false);
		}
	}
}

void selection_release(struct selection *selection)
{
	list_each (list, selection)
		free(list->flags);
	free(take(selection).at);
}
