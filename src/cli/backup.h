/* backup.h: `stator backup`, a copy of a data directory that may be in use. */
#pragma once
#include "cli/command.h"

extern const Command backup_command;
