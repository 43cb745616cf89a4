/* The command line of `sudo`, the name that this program has inside a sandbox. */
#pragma once

/* Becomes the command, or exits. */
_Noreturn void sudo_main(int argc, char **argv);
