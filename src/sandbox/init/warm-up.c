#include "sandbox/init/warm-up.h"

#include "session/config/rebuildable.h"
#include "session/fs/access.h"
#include "session/util/text.h"

#include <poll.h>
#include <pthread.h>

/* About as many as can be looked up while an agent loads. Each takes 1 KB of the kernel's cache. */
#define NAMES_MAX 20000
/* So that the start does not compete with it. */
#define DELAY_MS 20

struct walk {
	int project;
	struct patterns rebuildable;
	struct strings dirs; /* in the order in which they were found */
	size_t looked_up;
};

static void look_up_names_in(struct walk *walk, const char *path)
{
	AUTO_FD int dir = tree_open(walk->project, path, O_RDONLY | O_DIRECTORY);
	AUTO(strings) names = { 0 };

	if (dir < 0 || tree_list(dir, &names) < 0)
		return;
	list_each (name, &names) {
		AUTO_FREE char *below = NULL;
		struct stat st;

		if (walk->looked_up++ >= NAMES_MAX)
			return;
		if (tree_stat(dir, *name, &st) < 0 || !S_ISDIR(st.st_mode) || streq(*name, ".git"))
			continue;
		below = path_join(path, *name);
		if (rebuildable_kind(&walk->rebuildable, below, true) == NOT_REBUILDABLE)
			strings_adopt(&walk->dirs, take(&below));
	}
}

static void *warm_up(void *pointer)
{
	struct walk *walk = pointer;

	poll(NULL, 0, DELAY_MS);
	rebuildable_load(&walk->rebuildable, &(struct strings){ 0 });
	strings_add(&walk->dirs, "");
	for (size_t i = 0; i < walk->dirs.len && walk->looked_up < NAMES_MAX; i++)
		look_up_names_in(walk, walk->dirs.at[i]);
	strings_release(&walk->dirs);
	patterns_release(&walk->rebuildable);
	return NULL;
}

void warm_up_start(int project)
{
	static struct walk walk;
	pthread_t thread;

	walk.project = project;
	if (pthread_create(&thread, NULL, warm_up, &walk) == 0)
		pthread_detach(thread);
}
