/* dump.h: `stator dump`, which writes tables out for `stator load` or for a spreadsheet. */
#pragma once
#include "cli/command.h"

extern const Command dump_command;
