#include "session/store/base.h"

#include "session/store/flush.h"
#include "session/util/quote.h"
#include "session/util/text.h"
#include "session/util/units.h"

#include <sys/param.h>

/* Every layer slows each lookup in a session, so a stack this deep is folded to half of it. */
#define FOLD_DEPTH 8
/* A fold drops a layer, however heavy, that is this many times the size of its current files. */
#define OUTDATED_RATIO 8

static char *manifest_name(struct id layer)
{
	return format("%s.manifest", layer.text);
}

static int load_manifest(const struct project *project, struct id layer, struct manifest *manifest)
{
	AUTO_FREE char *name = manifest_name(layer);

	return manifest_load(manifest, project->layers, name);
}

static uint64_t layer_weight(const struct project *project, struct id layer)
{
	AUTO_FREE char *name = manifest_name(layer);

	return manifest_weight(project->layers, name);
}

int base_manifest(const struct base *base, struct project *project, struct manifest *manifest,
		  struct error *err)
{
	int r = load_manifest(project, base->stack.at[0], manifest);

	return r < 0 ? fail(err, -r, "cannot read the manifest of a base") : 0;
}

void base_release(struct base *base)
{
	stack_release(&base->stack);
	omissions_release(&base->omissions);
}

static bool all_present(const struct project *project, const struct stack *stack)
{
	list_each (layer, stack)
		if (faccessat(project->layers, layer->text, F_OK, 0) < 0)
			return false;
	return stack->len;
}

bool base_recall(struct project *project, const char *name, const char *key, struct stack *stack)
{
	AUTO_FREE char *path = path_join(PROJECT_BASES, name);
	AUTO(record) record = { 0 };
	AUTO(stack) found = { 0 };
	struct write_epoch written = { 0 };
	bool same_key = false;

	if (record_load(&record, project->dir, path) < 0)
		return false;
	for (const char *row; (row = record_next(&record));) {
		if (streq(row, "key"))
			same_key = streq(record_get_text(&record), key);
		else if (streq(row, "written"))
			write_epoch_read(&written, &record);
		else if (streq(row, "layers"))
			stack_read(&found, &record);
	}
	if (!same_key || record.damaged || !write_epoch_is_intact(project, &written) ||
	    !all_present(project, &found))
		return false;
	stack_release(stack);
	*stack = take(&found);
	return true;
}

int base_remember(struct project *project, const char *name, const char *key,
		  const struct stack *stack, struct error *err)
{
	AUTO_FD int bases = open_or_make_dir(project->dir, PROJECT_BASES);
	const struct write_epoch written = write_epoch_begin();
	AUTO(buffer) out = { 0 };
	int r;

	record_row(&out, "key");
	record_text(&out, key);
	write_epoch_write(&written, &out);
	stack_write(stack, &out);
	/* ext4 waits for the disk when a rename replaces a file, and a lost base is only a cost. */
	if (bases >= 0)
		unlinkat(bases, name, 0);
	r = bases < 0 ? bases : record_save(&out, bases, name, VOLATILE);
	return r < 0 ? fail(err, -r, "cannot record a base in '%s'", quote(project->state_path))
		     : 0;
}

/* One pass over the source, against the manifest of the top layer of a stack. */
struct pass {
	struct manifest old;
	struct freeze freeze;
};

static void pass_release(struct pass *pass)
{
	freeze_release(&pass->freeze);
	manifest_release(&pass->old);
}

static void pass_begin(struct pass *pass, const struct project *project, struct stack *stack)
{
	pass_release(pass);
	pass->freeze.old = &pass->old;
	if (stack->len && load_manifest(project, stack->at[0], &pass->old) < 0)
		stack->len = 0;
}

/*
 * Whether a new layer that weighs `next` is heavy (over a quarter of the bottom layer), and would
 * make the upper layers together weigh over one and a half times as much as the bottom layer.
 */
static bool is_top_heavy(const struct project *project, const struct stack *stack, uint64_t next)
{
	uint64_t above = next;

	list_each (layer, stack) {
		uint64_t weight = layer_weight(project, *layer);

		if (layer == &stack->at[stack->len - 1])
			return next > weight / 4 && above > weight + weight / 2;
		above += weight;
	}
	return false;
}

/*
 * Folding needs no code of its own: forget the top layers, and freeze against what is left. As
 * in a geometric repack, a heavy layer goes only once those above it weigh about as much. Only
 * files that would be copied again count, so a layer of outdated build output is light.
 */
static void forget_top_layers(const struct project *project, const struct freeze *freeze,
			      struct stack *stack)
{
	for (uint64_t forgotten = 0; stack->len;) {
		AUTO(manifest) below = { 0 };
		uint64_t current;

		if (stack->len > 1)
			load_manifest(project, stack->at[1], &below);
		current = MAX(freeze_weight_above(freeze, &below), forgotten) - forgotten;
		if (stack->len <= FOLD_DEPTH / 2 && current > 2 * forgotten &&
		    current > layer_weight(project, stack->at[0]) / OUTDATED_RATIO)
			return;
		forgotten += current;
		stack_remove(stack, stack->at[0]);
	}
}

static int add_layer(struct project *project, struct freeze *freeze, struct stack *stack,
		     struct error *err)
{
	struct id id;
	int layer = layer_create(project, S_IRWXU, &id, err);
	int r;

	if (layer < 0) {
		tree_remove(project->layers, id.text);
		return layer;
	}
	r = freeze_write(freeze, layer, err);
	if (r < 0) {
		tree_remove(project->layers, id.text);
		return r;
	}
	stack_push(stack, id);
	return 0;
}

/* Writes the layer and the manifest, if freeze_scan() found that they are needed. */
static int write_pass(struct project *project, struct freeze *freeze, struct stack *stack,
		      struct error *err)
{
	AUTO_FREE char *name = NULL;
	int r = freeze->needs_layer ? add_layer(project, freeze, stack, err) : 0;

	if (r < 0 || !freeze->needs_manifest)
		return r;
	name = manifest_name(stack->at[0]);
	unlinkat(project->layers, name, 0);
	r = manifest_save(&freeze->new, project->layers, name);
	return r < 0 ? fail(err, -r, "cannot save its manifest") : 0;
}

static int freeze_again(struct project *project, struct pass *pass, int64_t until,
			struct stack *stack, struct error *err)
{
	int r;

	pass_begin(pass, project, stack);
	pass->freeze.until = until;
	r = freeze_scan(&pass->freeze, err);
	if (r < 0)
		return r;
	pass->freeze.needs_manifest = true;
	return write_pass(project, &pass->freeze, stack, err);
}

static int update(struct project *project, struct pass *pass, struct stack *stack,
		  struct error *err)
{
	struct freeze *freeze = &pass->freeze;
	size_t depth = stack->len;
	struct stat top = { 0 };
	bool top_heavy;
	int r = freeze_scan(freeze, err);

	if (r < 0)
		return r;
	top_heavy = freeze->needs_layer && is_top_heavy(project, stack, freeze->new.header.weight);
	if (top_heavy)
		tree_stat(project->layers, stack->at[0].text, &top);
	if (top_heavy || (freeze->needs_layer && depth >= FOLD_DEPTH))
		forget_top_layers(project, freeze, stack);
	if (stack->len == depth)
		return write_pass(project, freeze, stack, err);

	/*
	 * Heavy files that keep changing, as build output does, get a layer above the others. The
	 * next fold then drops that layer, and need not copy the others again.
	 */
	if (top_heavy) {
		r = freeze_again(project, pass, to_nanoseconds(top.st_ctim), stack, err);
		if (r < 0)
			return r;
	}
	return freeze_again(project, pass, 0, stack, err);
}

/*
 * Whether another process has scanned the source since this command began, so that sessions which
 * start together share one scan. The mtime of a base's record is when the last scan began. The scan
 * does not count if a commit came after it, which shows in the mtime of the project's directory.
 */
static bool checked_meanwhile(const struct project *project, const char *path)
{
	struct stat record, dir;

	return fstatat(project->dir, path, &record, 0) == 0 && fstat(project->dir, &dir) == 0 &&
	       to_nanoseconds(record.st_mtim) > project->opened &&
	       to_nanoseconds(record.st_mtim) < project->locked_at &&
	       to_nanoseconds(record.st_mtim) > to_nanoseconds(dir.st_mtim) + NANOSECONDS / 50;
}

int base_freeze(struct base *base, struct project *project, const char *name, const char *source,
		const struct freeze_rules *rules, struct error *err)
{
	AUTO_FD int dir = or_errno(open(source, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
	AUTO(pass)
	pass = { .freeze = { .source = dir, .scratch = project->layers, .rules = rules } };
	AUTO_FREE char *record = path_join(PROJECT_BASES, name);
	int64_t began = clock_now(CLOCK_REALTIME);
	int r;

	if (dir < 0)
		return fail(err, -dir, "cannot open '%s'", quote(source));
	base->omissions.root = xstrdup(source);
	base_recall(project, name, source, &base->stack);
	pass_begin(&pass, project, &base->stack);
	if (base->stack.len && pass.old.header.rules == rules->fingerprint &&
	    checked_meanwhile(project, record)) {
		manifest_omissions(&pass.old, &base->omissions);
		return 0;
	}
	r = update(project, &pass, &base->stack, err);
	if (r < 0)
		return wrap(err, "cannot take a snapshot of '%s'", quote(source));
	r = pass.freeze.needs_manifest ? base_remember(project, name, source, &base->stack, err)
				       : 0;
	if (r < 0)
		return wrap(err, "cannot take a snapshot of '%s'", quote(source));
	tree_set_mtime(project->dir, record, began);
	manifest_omissions(&pass.freeze.new, &base->omissions);
	return 0;
}
