#include "store/mongodb/touches.h"

#include "base/hash.h"

#define FEWEST_SLOTS 16

static uint32_t *slot_for(const Attempt *attempt, Slice id)
{
    for (uint64_t at = hash_bytes(id);; at++) {
        uint32_t *slot = &attempt->touch_slots[at % attempt->touch_slot_count];
        if (*slot == 0 || slice_equals(first_touch(attempt)[*slot - 1].address.id, id)) {
            return slot;
        }
    }
}

Touch *touch_find(const Attempt *attempt, Slice id)
{
    uint32_t position = attempt->touch_slots ? *slot_for(attempt, id) : 0;
    return position ? &first_touch(attempt)[position - 1] : NULL;
}

static bool make_room(Attempt *attempt)
{
    size_t count = touch_count(attempt);
    if (2 * count < attempt->touch_slot_count) {
        return true;
    }
    size_t slot_count = MAX(FEWEST_SLOTS, 8 * count);
    uint32_t *slots;
    TRY(slots = NEW(attempt->base.scope, uint32_t, slot_count));
    attempt->touch_slots = slots;
    attempt->touch_slot_count = slot_count;
    for (size_t i = 0; i < count; i++) {
        *slot_for(attempt, first_touch(attempt)[i].address.id) = (uint32_t)i + 1;
    }
    return true;
}

Touch *touch_add(Attempt *attempt, Address address)
{
    if (!make_room(attempt)) {
        return NULL;
    }
    uint32_t *slot = slot_for(attempt, address.id);
    if (*slot == 0) {
        Touch touch = {.address = address};
        BUFFER_PUSH(&attempt->touches, touch);
        if (attempt->touches.failed) {
            return NULL;
        }
        *slot = (uint32_t)touch_count(attempt);
    }
    return &first_touch(attempt)[*slot - 1];
}
