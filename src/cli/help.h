/* Help, made from the table of commands. */
#pragma once

#include "cli/command.h"

#include <stdio.h>

/* Every command has it. */
extern const struct command_option help_option;

void help_overview(FILE *out);
void help_usage(FILE *out, const struct command *command);

/* The command of that name; else NULL, and an error that suggests the nearest. */
const struct command *command_find(const char *name, struct error *err);
