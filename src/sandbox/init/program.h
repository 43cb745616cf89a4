/* What a job leader executes to start a command, inside the sandbox. */
#pragma once

#include "session/util/error.h"
#include "session/util/list.h"

struct program {
	char *path;
	struct strings argv;
};

/* Looks for the command on PATH. The error has the status that a shell would give. */
int program_find(struct program *program, const struct strings *command, struct error *err);
int program_failure(const char *name, int code, struct error *err);
void program_release(struct program *program);
