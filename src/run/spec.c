/* A spec as a whole. Its parts are built in network.c and in provision/. */
#include "session/run/spec.h"

#include "session/git/freeze.h"
#include "session/run/login.h"

static void add_frozen_tree(struct trees *trees, enum tree_kind kind, const char *name,
			    const char *path)
{
	*list_push(trees) = (struct tree){
		.name = xstrdup(name),
		.kind = kind,
		.path = xstrdup(path),
		.source = xstrdup(path),
	};
}

int run_spec_add_contents(struct run_spec *spec, const struct provision *provision,
			  const struct session *session, struct error *err)
{
	int r;

	run_spec_add_logical_path(spec, provision, session);
	r = run_spec_add_mounts(spec, provision, session, err);
	if (r < 0)
		return r;
	run_spec_add_environment(spec, provision, session, login_is_wanted(provision));
	run_spec_add_instructions(spec, provision, session);
	return 0;
}

int run_spec_preview(struct run_spec *spec, const struct provision *provision, struct error *err)
{
	const struct workspace *workspace = provision->workspace;
	char name[] = "preview";
	struct project project = { .path = workspace->root, .state_path = provision->store };
	struct session session = { .project = &project, .name = name, .dir = -1, .run_lock = -1 };
	AUTO(snapshot) frozen = { 0 };
	int r;

	/* In a real start, the freeze adds these trees, and the mount of git's objects. */
	add_frozen_tree(&frozen.trees, TREE_PROJECT, "project", workspace->root);
	if (workspace->repository) {
		add_frozen_tree(&frozen.trees, TREE_GIT, "git", workspace->repository->common_dir);
		mounts_add(&spec->mounts, MOUNT_VIEW, FROZEN_GIT_PATH, "", "git's objects");
	}
	session.now.trees = frozen.trees;
	run_spec_add_trees(spec, provision, &session);
	session.now.trees = spec->trees;

	r = run_spec_add_network(spec, provision, &session, err);
	if (r < 0)
		return r;
	r = run_spec_add_contents(spec, provision, &session, err);
	if (r < 0)
		return r;
	mounts_add_system(&spec->mounts);
	return 0;
}

void run_spec_release(struct run_spec *spec)
{
	list_each (tree, &spec->trees)
		tree_release(tree);
	free(spec->trees.at);
	gateway_plan_release(&spec->gateway);
	mounts_release(&spec->mounts);
	direct_release(&spec->direct);
	strings_release(&spec->env);
	*spec = (struct run_spec){ 0 };
}
