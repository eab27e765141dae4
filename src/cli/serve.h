/* serve.h: stator serve. */
#pragma once
#include "cli/aliases.h"
#include "cli/command.h"

extern const Command serve_command;

/* Has the server greet and answer GET / as the program that it stands in for does. */
void serve_set_dialect(void *settings, Dialect dialect);
