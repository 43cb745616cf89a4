/*
 * usage: scribble SEED COUNT [mild]
 *
 * Makes random edits below the current directory: the same ones for the same seed and tree.
 * Every line that it writes is unique and starts with the seed. "mild" keeps to what git tracks.
 */
#include "session/fs/access.h"
#include "session/util/text.h"

#include <stdio.h>

static uint64_t state;
static const char *seed;
static bool mild;

static size_t roll(size_t sides)
{
	state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
	return (state >> 33) % sides;
}

struct survey {
	struct strings dirs, files, all;
};

static void survey_release(struct survey *survey)
{
	strings_release(&survey->dirs);
	strings_release(&survey->files);
	strings_release(&survey->all);
}

static void look(struct survey *survey, const char *dir)
{
	AUTO(strings) names = { 0 };

	strings_add(&survey->dirs, dir);
	tree_list_path(AT_FDCWD, dir, &names);
	strings_sort(&names);
	list_each (name, &names) {
		AUTO_FREE char *path = path_join(dir, *name);
		struct stat st;

		if (streq(*name, ".git") || lstat(path, &st) < 0)
			continue;
		strings_add(&survey->all, path);
		if (S_ISDIR(st.st_mode))
			look(survey, path);
		else if (S_ISREG(st.st_mode))
			strings_add(&survey->files, path);
	}
}

static const char *any(const struct strings *paths)
{
	return paths->len ? paths->at[roll(paths->len)] : "none";
}

static char *some_path(const struct survey *survey)
{
	static const char *const odd[] = { "with space", "-dash",    "new\nline",  "\033[31m",
					   "\xff\xfe",	 "a:b,c\\d", "caf\xc3\xa9" };
	const char *dir = any(&survey->dirs);
	size_t number = roll(mild ? 200 : 12);

	if (!mild && roll(5) == 0)
		return path_join(dir, odd[number % ARRAY_SIZE(odd)]);
	return format("%s/n%zu", dir, number);
}

static void add_lines(struct buffer *text, size_t count)
{
	static size_t serial;

	while (count--)
		buffer_format(text, "%s line %zu\n", seed, serial++);
}

static void put(const char *path, const struct buffer *text)
{
	AUTO_FD int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW, 0644);

	if (fd >= 0)
		write_all(fd, text->data, text->len);
}

static void create(const struct survey *survey)
{
	AUTO_FREE char *path = some_path(survey);
	AUTO(buffer) text = { 0 };

	add_lines(&text, mild ? 20 + roll(20) : roll(30));
	if (!mild && roll(6) == 0)
		buffer_add(&text, "\0\r", 2);
	put(path, &text);
}

static void edit(const struct survey *survey)
{
	const char *path = any(&survey->files);
	AUTO(buffer) old = { 0 };
	AUTO(buffer) new = { 0 };
	const char *start, *rest;

	if (read_file(AT_FDCWD, path, SIZE_MAX, &old) < 0)
		return;
	start = memrchr(old.data, '\n', roll(old.len + 1));
	rest = start = start ? start + 1 : old.data;
	if (roll(2) && strchr(start, '\n'))
		rest = strchr(start, '\n') + 1;
	buffer_add(&new, old.data, start - old.data);
	add_lines(&new, roll(3));
	buffer_add(&new, rest, old.data + old.len - rest);
	put(path, &new);
}

static void erase(const struct survey *survey)
{
	const char *path = any(mild || roll(3) ? &survey->files : &survey->all);
	AUTO_FD int parent = tree_open_parent(AT_FDCWD, path);

	tree_remove(parent, path_name(path));
}

static void move(const struct survey *survey)
{
	const char *from = any(mild ? &survey->files : &survey->all);
	AUTO_FREE char *to = some_path(survey);

	rename(from, to);
}

static void make_directory(const struct survey *survey)
{
	AUTO_FREE char *path = some_path(survey);

	mkdir(path, 0755);
}

static void make_symlink(const struct survey *survey)
{
	AUTO_FREE char *path = some_path(survey);

	if (symlink(path_name(any(&survey->all)), path) < 0)
		return;
}

static void change_mode(const struct survey *survey)
{
	static const mode_t modes[] = { 0755, 0644, 0600, 0750 };

	if (!mild && roll(3) == 0 && survey->dirs.len > 1)
		chmod(survey->dirs.at[1 + roll(survey->dirs.len - 1)], roll(2) ? 0700 : 0775);
	else
		chmod(any(&survey->files), modes[roll(mild ? 2 : ARRAY_SIZE(modes))]);
}

static void touch(const struct survey *survey)
{
	utimensat(AT_FDCWD, any(&survey->files), NULL, 0);
}

/* Whatever was there, something of any type takes its name. */
static void replace(const struct survey *survey)
{
	const char *path = any(&survey->all);
	AUTO_FD int parent = tree_open_parent(AT_FDCWD, path);
	AUTO(buffer) text = { 0 };
	size_t type = roll(3);

	tree_remove(parent, path_name(path));
	add_lines(&text, 3);
	if (type == 0)
		put(path, &text);
	else if (type == 1)
		mkdir(path, 0755);
	else
		tree_symlink("elsewhere", parent, path_name(path));
}

int main(int argc, char **argv)
{
	static void (*const actions[])(const struct survey *) = {
		create, create,	      create,  edit,	       edit,	       edit,
		edit,	edit,	      erase,   move,	       make_directory, change_mode,
		touch,	make_symlink, replace, make_directory,
	};

	if (argc < 3)
		return 2;
	seed = argv[1];
	mild = argc > 3;
	for (const char *byte = seed; *byte; byte++)
		state = state * 131 + (unsigned char)*byte + roll(7);
	umask(022);
	for (long count = strtol(argv[2], NULL, 10); count > 0; count--) {
		AUTO(survey) survey = { 0 };

		look(&survey, ".");
		actions[roll(ARRAY_SIZE(actions) - (mild ? 3 : 0))](&survey);
	}
	return 0;
}
