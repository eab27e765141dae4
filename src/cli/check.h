/* check.h: `stator check`, which verifies a store that may be in use. */
#pragma once
#include "cli/command.h"

extern const Command check_command;
