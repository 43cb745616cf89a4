#include "session/store/layer.h"

#include "session/util/quote.h"
#include "session/util/text.h"

void stack_push(struct stack *stack, struct id top)
{
	list_push(stack);
	memmove(stack->at + 1, stack->at, (stack->len - 1) * sizeof(top));
	stack->at[0] = top;
}

bool stack_contains(const struct stack *stack, struct id id)
{
	list_each (layer, stack)
		if (streq(layer->text, id.text))
			return true;
	return false;
}

bool stack_remove(struct stack *stack, struct id id)
{
	list_each (layer, stack) {
		if (streq(layer->text, id.text)) {
			memmove(layer, layer + 1, (stack->at + --stack->len - layer) * sizeof(id));
			return true;
		}
	}
	return false;
}

struct stack stack_copy(const struct stack *stack)
{
	struct stack copy = { 0 };

	list_each (layer, stack)
		*list_push(&copy) = *layer;
	return copy;
}

void stack_release(struct stack *stack)
{
	free(stack->at);
	*stack = (struct stack){ 0 };
}

void stack_write(const struct stack *stack, struct buffer *out)
{
	record_row(out, "layers");
	list_each (layer, stack)
		record_text(out, layer->text);
}

void stack_read(struct stack *stack, struct record *record)
{
	while (record_has_field(record))
		if (!id_parse(record_get_text(record), list_push(stack)))
			record->damaged = true;
}

int layer_open(struct project *project, struct id id, struct error *err)
{
	int dir;

	list_each (layer, &project->open_layers)
		if (streq(layer->id.text, id.text))
			return layer->dir;
	dir = tree_open(project->layers, id.text, O_RDONLY | O_DIRECTORY);
	if (dir < 0)
		return fail(err, -dir, "the store is damaged: cannot open '%s/layers/%s'",
			    quote(project->state_path), id.text);
	*list_push(&project->open_layers) = (struct open_layer){ id, dir };
	return dir;
}

void layers_close(struct project *project)
{
	list_each (layer, &project->open_layers)
		close(layer->dir);
	project->open_layers.len = 0;
}

int layer_create(struct project *project, mode_t mode, struct id *id, struct error *err)
{
	int dir;

	*id = id_generate();
	if (mkdirat(project->layers, id->text, S_IRWXU) < 0)
		return fail(err, errno, "cannot add a layer to '%s'", quote(project->state_path));
	dir = layer_open(project, *id, err);
	if (dir < 0)
		return dir;
	if ((mode & ACCESSPERMS) != S_IRWXU && fchmod(dir, mode & ACCESSPERMS) < 0)
		return fail(err, errno, "cannot add a layer to '%s'", quote(project->state_path));
	return dir;
}

int layer_create_over(struct project *project, const struct stack *below, struct id *id,
		      struct error *err)
{
	struct stat st = { .st_mode = S_IRWXU };

	if (below->len >= STACK_MAX) {
		refuse(err, EMLINK, "a session cannot have more than %d layers", STACK_MAX);
		return hint(err, "a sync of the session merges those of the project");
	}
	if (below->len) {
		int top = layer_open(project, below->at[0], err);

		if (top < 0)
			return top;
		if (fstat(top, &st) < 0)
			return fail(err, errno, "cannot read '%s/layers/%s'",
				    quote(project->state_path), below->at[0].text);
	}
	return layer_create(project, st.st_mode, id, err);
}

int stack_grow(struct project *project, struct stack *stack, struct error *err)
{
	struct id id;
	int r = layer_create_over(project, stack, &id, err);

	if (r < 0)
		return r;
	stack_push(stack, id);
	return 0;
}

const struct id *layer_id(const struct project *project, int dir)
{
	list_each (layer, &project->open_layers)
		if (layer->dir == dir)
			return &layer->id;
	return NULL;
}

char *layer_path(const struct project *project, struct id id)
{
	return format("%s/" PROJECT_LAYERS "/%s", project->state_path, id.text);
}

int stack_view(struct project *project, const struct stack *stack, struct view *view,
	       struct error *err)
{
	list_each (layer, stack) {
		int dir = layer_open(project, *layer, err);

		if (dir < 0)
			return dir;
		*list_push(view) = dir;
	}
	return 0;
}
