#include "session/config/rebuildable.h"

#include "session/util/text.h"

/* Patterns of gitignore(5), with spaces between them. */
static const char *const known[] = {
	[REBUILDABLE_CACHE] =
		"__pycache__/ *.pyc *.pyo .pytest_cache/ .mypy_cache/ .ruff_cache/ .pytype/ .pyre/ "
		".eslintcache .stylelintcache *.tsbuildinfo .parcel-cache/ .turbo/ .sass-cache/ "
		".nyc_output/ .coverage .ccache/ .zig-cache/ .phpunit.cache/ .phpunit.result.cache "
		".php-cs-fixer.cache",
	[REBUILDABLE_PACKAGES] =
		"node_modules/ bower_components/ .pnpm-store/ .venv/ venv/ .tox/ .nox/ .eggs/ "
		"__pypackages__/ site-packages/ vendor/ deps/ Pods/ elm-stuff/",
	[REBUILDABLE_OUTPUT] =
		"target/ build/ _build/ builddir/ cmake-build-*/ CMakeFiles/ dist/ dist-newstyle/ "
		"obj/ zig-out/ .build/ .gradle/ .stack-work/ .dart_tool/ .next/ .nuxt/ .output/ "
		".svelte-kit/ .angular/ .astro/ .docusaurus/ .vite/ .deps/ .libs/ _site/ "
		"storybook-static/ coverage/ htmlcov/ *.egg-info/ *.o *.a *.so *.lo *.la *.class",
};

static void add_pattern(struct patterns *list, const char *line, enum rebuildable kind)
{
	struct pattern *pattern = patterns_add(list, line);

	if (pattern)
		pattern->tag = kind;
}

void rebuildable_load(struct patterns *list, const struct strings *packages)
{
	for (enum rebuildable kind = REBUILDABLE_CACHE; kind <= REBUILDABLE_OUTPUT; kind++) {
		AUTO_FREE char *lines = xstrdup(known[kind]);

		for (char *rest = lines, *line; (line = strsep(&rest, " "));)
			add_pattern(list, line, kind);
	}
	list_each (line, packages)
		add_pattern(list, *line, REBUILDABLE_PACKAGES);
}

enum rebuildable rebuildable_kind(const struct patterns *list, const char *path, bool is_dir)
{
	const struct pattern *found = patterns_cover(list, path, is_dir);

	return found ? (enum rebuildable)found->tag : NOT_REBUILDABLE;
}
