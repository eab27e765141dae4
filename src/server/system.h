/* system.h: what the server needs from the operating system beyond POSIX. */
#pragma once
#include "base/common.h"

/* A bell is a descriptor that is readable from when it is rung until it is silenced.
 * Opening one gives -1 on failure. */
int bell_open(void);
void bell_ring(int bell);
void bell_silence(int bell);

/* Turns SIGTERM, SIGINT and SIGHUP into a readable descriptor, or gives -1. Call it before any
 * thread starts, since threads inherit what is blocked. */
int signals_open(void);
int signals_take(int signals);

/* From now on SIGTERM and SIGINT end the process at once. */
void signals_stop_catching(void);

/* Those that this process may run on. */
size_t system_processors(void);

/* Raises the limit on open descriptors as far as it goes, and returns it. */
size_t system_raise_descriptor_limit(void);

/* A watch is a descriptor that is readable while any socket in it is. Opening one gives -1 on
 * failure. */
int watch_open(void);
MUST_USE bool watch_add(int watch, int socket, void *owner);
void watch_remove(int watch, int socket);

/* The owner of some readable socket, or NULL. */
void *watch_find_ready(int watch);

/* Hands the whole pages among these bytes back to the system. They stay usable, but lose their
 * contents. */
void memory_release(char *bytes, size_t size);

/* The same for the pages that malloc holds free. */
void memory_release_freed(void);
