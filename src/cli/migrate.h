/* migrate.h: `stator migrate`, which copies a whole database from one store to another. */
#pragma once
#include "cli/command.h"

extern const Command migrate_command;
