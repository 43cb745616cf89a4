/* Help, made from the table of commands. */
#pragma once

#include "session/cli/command.h"

#include <stdio.h>

/* Every command has it. */
extern const struct command_option help_option;

void help_overview(FILE *out);
void help_command(FILE *out, const struct command *command);
