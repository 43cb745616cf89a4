/* What a patch is made from. patch-write.c turns it into text. */
#include "session/diff/patch.h"

#include "session/diff/lines.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <ctype.h>
#include <limits.h>

mode_t git_mode(mode_t mode)
{
	return S_ISREG(mode) ? S_IFREG | (mode & S_IXUSR ? 0755 : 0644) : mode & S_IFMT;
}

/* Git also refuses the names that Windows would take for these. */
static bool is_named(const char *component, const char *name)
{
	size_t len = strlen(name);

	return strncasecmp(component, name, len) == 0 &&
	       strchr("/\\:", component[len + strspn(component + len, ". ")]);
}

bool git_refuses_path(const char *path, mode_t mode)
{
	if (strlen(path) >= PATH_MAX)
		return true;
	for (;; path++) {
		if (is_named(path, ".git") || is_named(path, "git~1") ||
		    (S_ISLNK(mode) && is_named(path, ".gitmodules")))
			return true;
		path = strpbrk(path, "/\\");
		if (!path)
			return false;
	}
}

/* Returns what kind of patch this side allows. */
static int read_side(const struct version *version, const char *name, bool as_text,
		     struct buffer *text, struct error *err)
{
	int r = version_read(version, PATCH_MAX_SIZE, text);

	if (r == -EFBIG)
		return PATCH_LARGE;
	if (r < 0)
		return fail(err, -r, "cannot read '%s'", quote(name));
	if (!as_text && text_is_binary(text))
		return PATCH_BINARY;
	if (text->len > PATCH_MAX_LINES && count_lines(text->data, text->len) > PATCH_MAX_LINES)
		return PATCH_LARGE;
	return PATCH_TEXT;
}

static int load_content(struct patch *patch, bool as_text, struct error *err)
{
	int r = read_side(&patch->new, patch->new_name, as_text, &patch->new_text, err);

	if (r == PATCH_TEXT)
		r = read_side(&patch->old, patch->old_name, as_text, &patch->old_text, err);
	if (r < 0)
		return r;
	patch->kind = r;
	if (patch->kind != PATCH_TEXT)
		return 0;
	return line_diff_make(&patch->diff, &patch->old_text, &patch->new_text, err);
}

int patches_load(struct patches *patches, const struct change *change, const char *prefix,
		 bool as_text, struct error *err)
{
	const struct change *source = change->renamed ?: change;
	bool is_pair = (source->old.mode & S_IFMT) == (S_IFMT & change->new.mode);

	if (has_content(&source->old))
		patches->at[patches->len++].old = source->old;
	if (has_content(&change->new))
		patches->at[is_pair ? 0 : patches->len++].new = change->new;
	for (size_t i = 0; i < patches->len; i++) {
		struct patch *patch = &patches->at[i];

		patch->old_name = format("%s%s", prefix, source->path);
		patch->new_name = format("%s%s", prefix, change->path);
		patch->similarity = change->renamed ? change->similarity : 0;
		/* Checked again, since a running agent may have written since the list was made. */
		if ((!change->same_content && patch->similarity < 100) ||
		    version_same_content(&patch->old, &patch->new) <= 0) {
			int r = load_content(patch, as_text, err);

			if (r < 0)
				return r;
		}
	}
	return 0;
}

static bool same_replacements(const struct line_diff *a, const struct line_diff *b)
{
	return a->replacements.len == b->replacements.len &&
	       (!a->replacements.len || !memcmp(a->replacements.at, b->replacements.at,
						a->replacements.len * sizeof(*a->replacements.at)));
}

static void strip_space(const struct lines *lines, struct buffer *out)
{
	char *end = buffer_reserve(out, lines_size(lines, (struct range){ 0, lines->count }) + 1);

	for (size_t i = 0; i < lines->count; i++) {
		for (const char *at = line_text(lines, i); at < line_text(lines, i + 1); at++)
			if (!isspace((unsigned char)*at))
				*end++ = *at;
		*end++ = '\n';
	}
	buffer_resize(out, end - out->data);
}

int patches_ignore_space(struct patches *patches, struct error *err)
{
	for (struct patch *patch = patches->at; patch < patches->at + patches->len; patch++) {
		AUTO(buffer) old = { 0 }, new = { 0 };
		AUTO(line_diff) stripped = { 0 };
		int r;

		if (!S_ISREG(patch->old.mode) || !S_ISREG(patch->new.mode) ||
		    !patch->diff.replacements.len)
			continue;
		strip_space(&patch->diff.old, &old);
		strip_space(&patch->diff.new, &new);
		r = line_diff_make(&stripped, &old, &new, err);
		if (r < 0)
			return r;
		patch->hides_space = !same_replacements(&patch->diff, &stripped);
		swap(&patch->diff.replacements, &stripped.replacements);
	}
	return 0;
}

void patches_release(struct patches *patches)
{
	for (size_t i = 0; i < patches->len; i++) {
		free(patches->at[i].old_name);
		free(patches->at[i].new_name);
		buffer_release(&patches->at[i].old_text);
		buffer_release(&patches->at[i].new_text);
		line_diff_release(&patches->at[i].diff);
	}
	*patches = (struct patches){ 0 };
}

bool patch_is_empty(const struct patch *patch)
{
	return patch->kind == PATCH_SAME && !patch->similarity &&
	       git_mode(patch->old.mode) == git_mode(patch->new.mode);
}
