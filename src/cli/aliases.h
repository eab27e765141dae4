/* aliases.h: the command lines of DynamoDB Local and dynalite, as stator serve's own. */
#pragma once
#include "base/scope.h"

typedef enum {
    DIALECT_STATOR,
    DIALECT_DYNAMODB_LOCAL,
    DIALECT_DYNALITE
} Dialect;

/* Replaces `*arguments`, which begins with the program's name and ends with NULL. A flag that
 * cannot be honoured gets a warning, or fails if no client could work without it. */
MUST_USE bool aliases_translate(Scope *scope, char ***arguments, Dialect *dialect);
