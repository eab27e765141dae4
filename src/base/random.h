/* random.h: identifiers that never repeat. */
#pragma once
#include "base/scope.h"

/* From the kernel, so each call costs a system call. */
uint64_t random_number(void);

MUST_USE bool random_uuid(Scope *scope, Slice *uuid);
