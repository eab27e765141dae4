/* sources.h: the files to load, and what their names say of them. */
#pragma once
#include "base/buffer.h"
#include "files/json_stream.h"

typedef enum {
    FORMAT_JSON,
    FORMAT_CSV,
    FORMAT_YAML
} Format;

typedef struct {
    const char *path;
    Format format;
    Compression compression;
    Slice table_name; /* Its name without extensions, or its export's table. */
    int64_t size;
    bool is_exported;
    int64_t exported_items; /* As the manifest counts them. */

    /* While it is being read. */
    Input input;
    JsonStream stream;
    Slice pending; /* An object that was taken from the stream too early. */
    int64_t line;
} Source;

/* Appends the Source at `path`, or those in that folder. */
MUST_USE bool sources_find(Buffer *sources, const char *path);

/* Does nothing if it is open. */
MUST_USE bool source_open(Scope *scope, Source *source);

/* The next object of a JSON file, and its text. NULL after the last. */
MUST_USE bool source_next(Scope *scope, Source *source, Json **json, Slice *text);

/* Gives `scope` the error of `cause`, with the file and its line. Returns false. */
bool source_blame(Scope *scope, const Source *source, const Scope *cause);
