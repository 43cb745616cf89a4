#pragma once

/* Makes glibc load seccomp/preload.c into every program. `etc` is the sandbox's own /etc. */
int preload_install(int etc);
