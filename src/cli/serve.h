/* serve.h: `stator serve`, as it stands in for other programs. */
#pragma once
#include "cli/aliases.h"

/* Has the server greet and answer GET / as the program that it stands in for does. */
void serve_set_dialect(void *settings, Dialect dialect);
