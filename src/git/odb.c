#include "session/git/odb.h"

#include "session/util/text.h"

#include <nettle/base16.h>
#include <search.h>
#include <stdio.h>
#include <sys/socket.h>
#include <zlib.h>

/* Git's own limit on how deeply trees nest. */
#define MAX_DEPTH 2048
#define TREE_MAX_SIZE (512 << 20)

/* An id always names the same content, so git is asked for each tree only once. */
struct known_tree {
	struct oid id;
	struct buffer content;
};

struct odb {
	struct git git;
	enum hash_kind hash;
	char *scratch;
	pid_t reader;  /* or 0 */
	FILE *answers; /* a socket, which takes the questions too */
	int complaints;
	void *trees; /* the known ones, for tsearch() */
};

struct odb *odb_open(const struct git *git, enum hash_kind hash, const char *scratch)
{
	const struct odb odb = { .git = git_copy(git),
				 .hash = hash,
				 .scratch = scratch ? xstrdup(scratch) : NULL,
				 .complaints = -1 };

	return xmemdup(&odb, sizeof(odb));
}

static void stop_reader(struct odb *odb)
{
	if (odb->answers) {
		/* A fork of ours may have the socket too, so closing it is not enough. */
		shutdown(fileno(odb->answers), SHUT_RDWR);
		fclose(take(&odb->answers));
	}
	if (odb->reader)
		process_wait(take(&odb->reader));
}

static void known_tree_free(void *tree)
{
	buffer_release(&((struct known_tree *)tree)->content);
	free(tree);
}

static void remember(struct odb *odb, const struct oid *id, const struct buffer *content)
{
	const struct known_tree tree = {
		*id, { xmemdup(buffer_text(content), content->len + 1), content->len }
	};
	void *copy = xmemdup(&tree, sizeof(tree)),
	     **place = tsearch(copy, &odb->trees, oid_compare);

	if (!place || *place != copy)
		known_tree_free(copy);
}

void odb_free(struct odb *odb)
{
	if (!odb)
		return;
	stop_reader(odb);
	tdestroy(odb->trees, known_tree_free);
	close_fd(&odb->complaints);
	git_release(&odb->git);
	free(odb->scratch);
	free(odb);
}

static int start_reader(struct odb *odb, struct error *err)
{
	static const char *const argv[] = { "git", "cat-file", "--batch", NULL };
	AUTO_FD int ours = -1, theirs = -1;
	int ends[2];
	pid_t pid;

	stop_reader(odb);
	close_fd(&odb->complaints);
	odb->complaints = memory_file("", 0);
	if (odb->complaints < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return fail(err, errno, "cannot run 'git'");
	ours = ends[0];
	theirs = ends[1];
	odb->answers = fdopen(ours, "r");
	if (!odb->answers)
		return fail(err, errno, "cannot run 'git'");
	take_fd(&ours);
	pid = git_start(
		&odb->git,
		PROCESS(.argv = argv, .in = theirs, .out = theirs, .errors = odb->complaints), err);
	if (pid < 0)
		return pid;
	odb->reader = pid;
	return 0;
}

static int no_tree(struct odb *odb, const char *name, struct error *err)
{
	AUTO_FREE char *what = format("reading the tree %s", name);
	AUTO(buffer) complaints = { 0 };

	stop_reader(odb);
	if (lseek(odb->complaints, 0, SEEK_SET) == 0)
		read_all(odb->complaints, SIZE_MAX, &complaints);
	return git_failure(what, &complaints, err);
}

/* The answer is "ID tree SIZE", a newline, the content, and a newline. */
static int ask(struct odb *odb, const char *name, struct oid *tree, struct buffer *content,
	       struct error *err)
{
	AUTO_FREE char *question = format("%s\n", name);
	int r = odb->reader ? 0 : start_reader(odb, err);
	const char *rest;
	char header[128];
	size_t size;

	if (r < 0)
		return r;
	if (send(fileno(odb->answers), question, strlen(question), MSG_NOSIGNAL) < 0 ||
	    !fgets(header, sizeof(header), odb->answers))
		return no_tree(odb, name, err);
	rest = skip_prefix(oid_parse(header, tree) ?: "", " tree ");
	size = rest ? strtoull(rest, NULL, 10) : SIZE_MAX;
	if (size > TREE_MAX_SIZE ||
	    fread(buffer_reserve(content, size + 1), size + 1, 1, odb->answers) != 1)
		return no_tree(odb, name, err);
	buffer_resize(content, size);
	remember(odb, tree, content);
	return 0;
}

int tree_of(struct odb *odb, const struct oid *commit, struct oid *tree, struct error *err)
{
	AUTO_FREE char *name = format("%s^{tree}", commit->hex);
	AUTO(buffer) content = { 0 };

	if (tfind(commit, &odb->trees, oid_compare))
		*tree = *commit;
	else if (oid_is_null(commit))
		*tree = empty_tree(odb->hash);
	else
		return ask(odb, name, tree, &content, err);
	return 0;
}

static int read_content(struct odb *odb, const struct oid *tree, struct buffer *content,
			struct error *err)
{
	struct known_tree **known = tfind(tree, &odb->trees, oid_compare);
	struct oid same;

	if (!known)
		return ask(odb, tree->hex, &same, content, err);
	buffer_add(content, buffer_text(&(*known)->content), (*known)->content.len);
	return 0;
}

/* Old trees have other modes, such as 100664, which git reads like this. */
static mode_t usual_mode(mode_t mode)
{
	if (S_ISREG(mode))
		return S_IFREG | (mode & S_IXUSR ? 0755 : 0644);
	return S_ISDIR(mode) || S_ISLNK(mode) ? mode & S_IFMT : MODE_GITLINK;
}

/* An entry is "MODE NAME", a NUL, and the bytes of an id. */
int odb_read_tree(struct odb *odb, const struct oid *tree, struct deltas *entries,
		  struct error *err)
{
	AUTO(buffer) content = { 0 };
	struct fields fields;
	int r = oid_is_null(tree) ? 0 : read_content(odb, tree, &content, err);

	if (r < 0)
		return r;
	for (fields = fields_of(&content); fields.next < fields.limit; fields.next += odb->hash) {
		char *name = fields_take(&fields, '\0');
		mode_t mode = name ? strtoul(name, &name, 8) : 0;

		if (!mode || *name++ != ' ' || !*name || strchr(name, '/') ||
		    fields.limit - fields.next < odb->hash)
			return refuse(err, EBADMSG, "the tree %s is damaged", tree->hex);
		deltas_add(
			entries, name, (struct blob){ 0 },
			(struct blob){ usual_mode(mode),
				       oid_from_bytes((unsigned char *)fields.next, odb->hash) });
	}
	deltas_sort(entries);
	return 0;
}

static int sorting_byte(const struct delta *entry, size_t at)
{
	return (unsigned char)entry->path[at] ?: S_ISDIR(entry->new.mode) ? '/' : 0;
}

/* Git sorts a directory as if its name ended with a slash. */
static int compare_in_tree(const void *first, const void *second)
{
	const struct delta *a = first, *b = second;
	size_t at = 0;

	while (a->path[at] && a->path[at] == b->path[at])
		at++;
	return sorting_byte(a, at) - sorting_byte(b, at);
}

static void add_entry(struct buffer *out, const struct delta *entry)
{
	struct base16_decode_ctx decoder;
	uint8_t id[HASH_SHA256];
	size_t len = 0;

	base16_decode_init(&decoder);
	base16_decode_update(&decoder, &len, id, strlen(entry->new.id.hex), entry->new.id.hex);
	buffer_format(out, "%o %s%c", entry->new.mode, entry->path, '\0');
	buffer_add(out, id, len);
}

static int write_loose(const struct odb *odb, const struct oid *id, const struct buffer *object)
{
	AUTO_FREE char *path = format("%s/objects/%.2s", odb->scratch, id->hex);
	AUTO_FD int dir = open_or_make_dir(AT_FDCWD, path);
	uLongf len = compressBound(object->len);
	AUTO_FREE Bytef *bytes = xrealloc(NULL, len, 1);

	if (dir < 0)
		return dir;
	if (compress2(bytes, &len, (Bytef *)object->data, object->len, Z_NO_COMPRESSION) != Z_OK)
		return -ENOMEM;
	return replace_file(dir, id->hex + 2, bytes, len, VOLATILE);
}

int odb_write_tree(struct odb *odb, struct deltas *entries, struct oid *tree, struct error *err)
{
	AUTO(buffer) content = { 0 }, object = { 0 };
	unsigned char digest[HASH_SHA256];
	int r;

	list_sort(entries, compare_in_tree);
	list_each (entry, entries)
		if (entry->new.mode)
			add_entry(&content, entry);
	buffer_format(&object, "tree %zu%c", content.len, '\0');
	buffer_add(&object, buffer_text(&content), content.len);
	hash_bytes(odb->hash, object.data, object.len, digest);
	*tree = oid_from_bytes(digest, odb->hash);
	r = write_loose(odb, tree, &object);
	if (r < 0)
		return fail(err, -r, "cannot write a tree to the store");
	remember(odb, tree, &content);
	return 0;
}

int odb_check_depth(int depth, struct error *err)
{
	return depth > MAX_DEPTH ? refuse(err, ELOOP, "a tree is nested too deeply") : 0;
}
