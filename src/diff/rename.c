/*
 * Comparing every deletion with every addition takes quadratic time. Here exact copies meet by
 * sorting, and the others through an index of a few chunks from each file; only the likeliest
 * sources of each addition are then compared with it in full.
 */
#include "session/diff/rename.h"

#include "session/diff/similarity.h"
#include "session/util/parallel.h"
#include "session/util/quote.h"
#include "session/util/text.h"

#include <sys/param.h>

#define MIN_SIMILARITY 50
/* Files that are half alike share one of this many chunks, in all but a few cases in a million. */
#define SAMPLE_SIZE 32
/* A chunk in more files than this, such as a line of a licence, tells none of them apart. */
#define MAX_SHARERS 64
#define MAX_GUESSES 4

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

struct file {
	struct change *change;
	const struct version *version;
	uint64_t hash; /* of all its content, if that is of use */
};

struct files {
	LIST_OF(struct file);
};

/* That a deleted file has a chunk, or a name. */
struct clue {
	uint32_t hash, source;
};

struct guess {
	const struct file *source, *target;
	unsigned int score; /* shared clues at first, then similarity */
};

struct search {
	struct files deleted, added;
	LIST(struct clue) clues;
	struct guess *guesses; /* MAX_GUESSES for each addition */
};

static void search_release(struct search *search)
{
	free(search->deleted.at);
	free(search->added.at);
	free(search->clues.at);
	free(search->guesses);
}

static void pair(struct change *deleted, struct change *added, unsigned int similarity)
{
	deleted->renamed = added;
	added->renamed = deleted;
	deleted->similarity = added->similarity = similarity;
}

/* A file that a running agent has just changed or removed reads as empty, and stays unpaired. */
static int read_content(const struct file *file, struct buffer *content, struct error *err)
{
	int r = version_read(file->version, RENAME_MAX_SIZE, content);

	if (r >= 0)
		return 0;
	buffer_release(content);
	if (tree_absent(r) || r == -EFBIG || r == -EINVAL)
		return 0;
	return fail(err, -r, "cannot read '%s'", quote(file->change->path));
}

static int compare_shapes(const void *a, const void *b)
{
	const struct file *left = a, *right = b;

	return ORDER(left->change->class, right->change->class) ?:
	       ORDER(left->version->mode & S_IFMT, right->version->mode & S_IFMT) ?:
	       ORDER(left->version->size, right->version->size);
}

static int compare_contents(const struct file *left, const struct file *right, bool by_name)
{
	return compare_shapes(left, right) ?: ORDER(left->hash, right->hash) ?:
	       by_name ? strcmp(path_name(left->change->path), path_name(right->change->path)) : 0;
}

static int order_files(const void *a, const void *b, void *by_name)
{
	const struct file *left = a, *right = b;

	return compare_contents(left, right, *(bool *)by_name)
		       ?: ORDER(left->change, right->change);
}

static void sort_files(struct search *search, bool by_name)
{
	qsort_r(search->deleted.at, search->deleted.len, sizeof(struct file), order_files,
		&by_name);
	qsort_r(search->added.at, search->added.len, sizeof(struct file), order_files, &by_name);
}

static int fingerprint(size_t index, void *context, struct error *err)
{
	struct search *search = context;
	bool is_deleted = index < search->deleted.len;
	struct file *file = is_deleted ? &search->deleted.at[index]
				       : &search->added.at[index - search->deleted.len];
	AUTO(buffer) content = { 0 };
	int r;

	if (file->version->size > RENAME_MAX_SIZE ||
	    !list_search(is_deleted ? &search->added : &search->deleted, file, compare_shapes))
		return 0;
	r = read_content(file, &content, err);
	file->hash = quick_hash(content.data, content.len);
	return r;
}

static void drop_paired(struct files *files)
{
	size_t kept = 0;

	list_each (file, files)
		if (!file->change->renamed)
			files->at[kept++] = *file;
	files->len = kept;
}

static int confirm_copy(size_t index, void *context, UNUSED struct error *err)
{
	const struct guess *guess = (struct guess *)context + index;

	if (version_same_content(guess->source->version, guess->target->version) > 0)
		pair(guess->source->change, guess->target->change, 100);
	return 0;
}

static int pair_copies(struct search *search, bool by_name, struct error *err)
{
	AUTO_FREE struct guess *guesses = xcalloc(search->added.len, sizeof(*guesses));
	size_t count = 0;
	int r;

	sort_files(search, by_name);
	for (size_t i = 0, j = 0; i < search->deleted.len && j < search->added.len;) {
		const struct file *source = &search->deleted.at[i], *target = &search->added.at[j];
		int order = compare_contents(source, target, by_name);

		if (order == 0)
			guesses[count++] = (struct guess){ source, target, 0 };
		i += order <= 0;
		j += order >= 0;
	}
	r = parallel_for(count, confirm_copy, guesses, err);
	drop_paired(&search->deleted);
	drop_paired(&search->added);
	return r;
}

static bool could_be_alike(const struct file *a, const struct file *b)
{
	return a->change->class == b->change->class &&
	       MIN(a->version->size, b->version->size) * 100 >=
		       MAX(a->version->size, b->version->size) * MIN_SIMILARITY;
}

static int compare_sizes(const void *a, const void *b)
{
	return could_be_alike(a, b) ? 0 : compare_shapes(a, b);
}

/*
 * Drops the files that no size among the others allows a match for. Returns the size of the rest.
 */
static uint64_t keep_comparable(struct files *files, const struct files *others)
{
	uint64_t total = 0;
	size_t kept = 0;

	list_each (file, files) {
		if (!S_ISREG(file->version->mode) || file->version->size > RENAME_MAX_SIZE ||
		    (others && !list_search(others, file, compare_sizes)))
			continue;
		total += file->version->size;
		files->at[kept++] = *file;
	}
	files->len = kept;
	return total;
}

static int read_chunks(const struct file *file, struct chunks *chunks, struct error *err)
{
	AUTO(buffer) content = { 0 };
	int r = read_content(file, &content, err);

	chunks_make(chunks, &content);
	return r;
}

/* A file has SAMPLE_SIZE + 1 clues. Those that it lacks the chunks for are 0. */
static uint32_t clue_hash(const struct file *file, const struct chunks *chunks, size_t index)
{
	const char *name = path_name(file->change->path);

	if (index == SAMPLE_SIZE)
		return quick_hash(name, strlen(name));
	return index < chunks->len ? chunks->at[index].hash : 0;
}

static int sample_source(size_t index, void *context, struct error *err)
{
	struct search *search = context;
	const struct file *source = &search->deleted.at[index];
	AUTO(chunks) chunks = { 0 };
	int r = read_chunks(source, &chunks, err);

	for (size_t i = 0; i <= SAMPLE_SIZE; i++)
		search->clues.at[index * (SAMPLE_SIZE + 1) + i] =
			(struct clue){ clue_hash(source, &chunks, i), index };
	return r;
}

static int compare_clues(const void *a, const void *b)
{
	return ORDER(((const struct clue *)a)->hash, ((const struct clue *)b)->hash);
}

static void drop_common_clues(struct search *search)
{
	struct clue *clues = search->clues.at;
	size_t kept = 0;

	list_sort(&search->clues, compare_clues);
	for (size_t start = 0, end = 0; start < search->clues.len; start = end) {
		while (end < search->clues.len && clues[end].hash == clues[start].hash)
			end++;
		if (clues[start].hash && end - start <= MAX_SHARERS)
			while (start < end)
				clues[kept++] = clues[start++];
	}
	search->clues.len = kept;
}

static bool keeps_name(const struct guess *guess)
{
	return streq(path_name(guess->source->change->path),
		     path_name(guess->target->change->path));
}

/* The best first. */
static int compare_guesses(const void *a, const void *b)
{
	const struct guess *left = a, *right = b;

	if (left->score != right->score || !left->score)
		return ORDER(right->score, left->score);
	return ORDER(keeps_name(right), keeps_name(left)) ?:
	       ORDER(left->target->change, right->target->change) ?:
	       ORDER(left->source->change, right->source->change);
}

static int compare_sources(const void *a, const void *b)
{
	return ORDER(((const struct guess *)a)->source, ((const struct guess *)b)->source);
}

struct votes {
	LIST_OF(struct guess);
};

static void votes_release(struct votes *votes)
{
	free(votes->at);
}

static void vote(const struct search *search, const struct file *target, uint32_t hash,
		 struct votes *votes)
{
	const struct clue *end = search->clues.at + search->clues.len;
	const struct clue *clue =
		list_search(&search->clues, &(struct clue){ .hash = hash }, compare_clues);

	while (clue && clue > search->clues.at && clue[-1].hash == hash)
		clue--;
	for (; clue && clue < end && clue->hash == hash; clue++)
		if (could_be_alike(&search->deleted.at[clue->source], target))
			*list_push(votes) =
				(struct guess){ &search->deleted.at[clue->source], target, 1 };
}

static void count_votes(struct votes *votes)
{
	size_t kept = 0;

	list_sort(votes, compare_sources);
	list_each (guess, votes) {
		if (kept && votes->at[kept - 1].source == guess->source)
			votes->at[kept - 1].score++;
		else
			votes->at[kept++] = *guess;
	}
	votes->len = kept;
	list_sort(votes, compare_guesses);
}

static int guess_sources(size_t index, void *context, struct error *err)
{
	const struct search *search = context;
	const struct file *target = &search->added.at[index];
	AUTO(chunks) chunks = { 0 };
	AUTO(votes) votes = { 0 };
	int r = read_chunks(target, &chunks, err);

	if (r < 0)
		return r;
	for (size_t i = 0; i <= SAMPLE_SIZE; i++)
		vote(search, target, clue_hash(target, &chunks, i), &votes);
	count_votes(&votes);
	for (size_t i = 0; i < MIN(votes.len, MAX_GUESSES); i++) {
		AUTO(chunks) source = { 0 };

		r = read_chunks(votes.at[i].source, &source, err);
		if (r < 0)
			return r;
		/* 100 is kept for exact copies. */
		votes.at[i].score = MIN(chunks_similarity(&source, &chunks), 99);
		search->guesses[index * MAX_GUESSES + i] = votes.at[i];
	}
	return 0;
}

static int pair_similar(struct search *search, struct error *err)
{
	size_t count = search->added.len * MAX_GUESSES;
	int r;

	search->guesses = xcalloc(count, sizeof(struct guess));
	search->clues.len = search->deleted.len * (SAMPLE_SIZE + 1);
	search->clues.at = xcalloc(search->clues.len, sizeof(struct clue));
	r = parallel_for(search->deleted.len, sample_source, search, err);
	if (r < 0)
		return r;
	drop_common_clues(search);
	r = parallel_for(search->added.len, guess_sources, search, err);
	if (r < 0)
		return r;
	qsort(search->guesses, count, sizeof(struct guess), compare_guesses);
	for (size_t i = 0; i < count && search->guesses[i].score >= MIN_SIMILARITY; i++) {
		const struct guess *guess = &search->guesses[i];

		if (!guess->source->change->renamed && !guess->target->change->renamed)
			pair(guess->source->change, guess->target->change, guess->score);
	}
	return 0;
}

static void consider(struct files *files, struct change *change, const struct version *version)
{
	if ((change->class == CHANGE_ORDINARY || change->class == CHANGE_HELD) &&
	    has_content(version) && version->size && !change->renamed)
		*list_push(files) = (struct file){ change, version, 0 };
}

int renames_find(struct changes *changes, struct error *err)
{
	AUTO(search) search = { 0 };
	uint64_t total;
	int r;

	list_each (change, changes)
		if (!change->new.mode)
			consider(&search.deleted, change, &change->old);
	list_each (change, changes)
		if (search.deleted.len && !change->old.mode)
			consider(&search.added, change, &change->new);
	if (!search.added.len)
		return 0;
	sort_files(&search, false);
	r = parallel_for(search.deleted.len + search.added.len, fingerprint, &search, err);
	if (r < 0)
		return r;
	r = pair_copies(&search, true, err);
	if (r < 0)
		return r;
	r = pair_copies(&search, false, err);
	if (r < 0)
		return r;
	keep_comparable(&search.added, NULL);
	total = keep_comparable(&search.deleted, &search.added);
	total += keep_comparable(&search.added, &search.deleted);
	return total && total <= RENAME_MAX_TOTAL ? pair_similar(&search, err) : 0;
}
