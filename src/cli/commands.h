/* commands.h: the subcommands. Each is in the file of its name. */
#pragma once
#include "cli/command.h"

extern const Command serve_command;
extern const Command load_command;
extern const Command dump_command;
extern const Command backup_command;
extern const Command check_command;
extern const Command migrate_command;
