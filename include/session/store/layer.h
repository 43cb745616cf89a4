/* Layers in the store. Only the top layer of a session's own stack is ever changed. */
#pragma once

#include "session/store/project.h"
#include "session/util/record.h"

/* As many as fit in overlayfs's mount options. */
#define STACK_MAX 160

/* The top layer first. */
struct stack {
	LIST_OF(struct id);
};

void stack_push(struct stack *stack, struct id top);
bool stack_contains(const struct stack *stack, struct id id);
/* Returns whether the stack had the layer. */
bool stack_remove(struct stack *stack, struct id id);
struct stack stack_copy(const struct stack *stack);
void stack_release(struct stack *stack);

/* A row with the key "layers", in any record of the project, keeps those layers from gc. */
void stack_write(const struct stack *stack, struct buffer *out);
/* Reads the fields of such a row. */
void stack_read(struct stack *stack, struct record *record);

/* These three return a descriptor that the project owns. They are not thread-safe. */
int layer_create(struct project *project, mode_t mode, struct id *id, struct error *err);
/* Creates a layer to go on top of `below`, with the same permissions on its root. */
int layer_create_over(struct project *project, const struct stack *below, struct id *id,
		      struct error *err);
int layer_open(struct project *project, struct id id, struct error *err);
/* Closes every open layer, for a command that goes through many sessions. */
void layers_close(struct project *project);
/* The layer behind such a descriptor, or NULL. */
const struct id *layer_id(const struct project *project, int dir);
ALLOCATOR char *layer_path(const struct project *project, struct id id);

/* Puts an empty layer on top. */
int stack_grow(struct project *project, struct stack *stack, struct error *err);
int stack_view(struct project *project, const struct stack *stack, struct view *view,
	       struct error *err);
