/* reserved.h: words that cannot name an attribute without a placeholder or quotes. */
#pragma once
#include "base/slice.h"

/* In any case. */
bool is_reserved_in_expressions(Slice word);
bool is_reserved_in_statements(Slice word);
