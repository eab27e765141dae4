/* store_files.h: stores on disk, for tests that look beneath them. */
#pragma once
#include "support/store_model.h"

/* A new directory, removed when the program ends. */
const char *scratch_directory(Scope *scope);

const char *path_in(Scope *scope, const char *directory, const char *name);

/* In memory if `directory` is NULL. */
Store *open_store(Scope *scope, const char *directory);

/* Keys that sort as their numbers do. */
StoreKey numbered_key(Scope *scope, size_t number);

/* Puts `value` under every `step`th numbered key below `end`, in one task. */
bool put_numbered(Scope *scope, Store *store, size_t end, size_t step, Slice value);

Slice repeated_byte(Scope *scope, char byte, size_t length);

/* Runs `function` in a child process and returns its exit status: 0 if it returned true. */
int status_of_child(bool (*function)(Scope *scope, const char *directory), const char *directory);
