/* touches.h: the keys that an attempt at a write has read or changed. */
#pragma once
#include "store/mongodb/state.h"

/* Pointers last until the next touch_add. NULL if the key is untouched. */
Touch *touch_find(const Attempt *attempt, Slice id);

/* Finds or adds it. NULL if memory runs out. */
MUST_USE Touch *touch_add(Attempt *attempt, Address address);

static inline Touch *first_touch(const Attempt *attempt)
{
    return BUFFER_ELEMENTS(&attempt->touches, Touch);
}

static inline size_t touch_count(const Attempt *attempt)
{
    return BUFFER_COUNT(&attempt->touches, Touch);
}
