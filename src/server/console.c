#include "server/console.h"

static const ConsoleFile files[] = {
#include "console_files.inc" /* Written by cmake/console.cmake. */
};

const ConsoleFile *console_find(Slice path)
{
    if (slice_equals(path, SLICE("/console")) || slice_equals(path, SLICE("/console/"))) {
        path = SLICE("/console/index.html");
    }
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (slice_equals_text(path, files[i].path)) {
            return &files[i];
        }
    }
    return NULL;
}
