/* Whole requests. An input is a script, as in support/sample.h. */
#include "fuzz.h"

#define LONGEST_MUTATED_STRING 256

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_script((Slice){(const char *)data, size});
    return 0;
}

/* The inside of the first string that ends after `place`, or an absent slice. */
static Slice string_near(Slice text, size_t place)
{
    for (Slice rest = text; rest.length;) {
        slice_take_until(&rest, '"');
        Slice string = slice_take_until(&rest, '"');
        if (rest.length && string.data + string.length >= text.data + place) {
            return string;
        }
    }
    return (Slice){0};
}

/* Most changes to bytes only break the JSON, so three in four are kept inside one string. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    Slice string = string_near((Slice){(const char *)data, size}, seed / 4 % (size + 1));
    size_t most = MIN(LONGEST_MUTATED_STRING, room - size + string.length);
    if (seed % 4 == 0 || !string.data || string.length >= most) {
        return LLVMFuzzerMutate(data, size, room);
    }
    uint8_t changed[LONGEST_MUTATED_STRING];
    memcpy(changed, string.data, string.length);
    size_t length = LLVMFuzzerMutate(changed, string.length, most);
    for (size_t i = 0; i < length; i++) {
        bool needs_escape = changed[i] < ' ' || changed[i] == '"' || changed[i] == '\\';
        changed[i] = needs_escape || changed[i] > '~' ? '0' + changed[i] % 10 : changed[i];
    }
    size_t start = (size_t)(string.data - (const char *)data);
    memmove(data + start + length, data + start + string.length, size - start - string.length);
    memcpy(data + start, changed, length);
    return size - string.length + length;
}
