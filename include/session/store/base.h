/* Bases: frozen copies of a tree, shared by all sessions of a project. */
#pragma once

#include "session/fs/freeze.h"
#include "session/store/layer.h"

struct base {
	struct stack stack; /* the same top layer means the same content */
	struct omissions omissions;
};

/*
 * Brings the base called `name` up to date with the directory `source`. If nothing changed,
 * nothing is written. The caller holds the project lock.
 */
int base_freeze(struct base *base, struct project *project, const char *name, const char *source,
		const struct freeze_rules *rules, struct error *err);
int base_manifest(const struct base *base, struct project *project, struct manifest *manifest,
		  struct error *err);
void base_release(struct base *base);

/*
 * Layers that are made from a base, not frozen, are remembered in the same place, under a key
 * that says what they were made from. base_recall() is false unless the key is the same and no
 * power cut can have torn them. The caller holds the project lock.
 */
bool base_recall(struct project *project, const char *name, const char *key, struct stack *stack);
int base_remember(struct project *project, const char *name, const char *key,
		  const struct stack *stack, struct error *err);
