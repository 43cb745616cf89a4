/* Where each token of a command's output may go. What is not known here goes nowhere. */
#pragma once

#include "sandbox/tty/escape.h"

#define OSC_CLIPBOARD 52
#define OSC_PROGRAM_STATUS 7501

enum route {
	ROUTE_NOWHERE,
	ROUTE_ONE,	 /* a terminal may answer it, and the command expects one answer */
	ROUTE_ALL,	 /* to the terminals that are attached now */
	ROUTE_RECORDING, /* it only draws, so it is also for those that attach later */
};

enum route route_of(const struct token *token);
/* What we answer in the terminal's place, or NULL. `attended`: a terminal is there to answer. */
const char *answer_to(const struct token *token, bool attended);
