/* What `run` and `attach` say when they give the terminal back. */
#pragma once

/* Tells that the session goes on, and how to return to it. */
void say_detached(const char *name);
