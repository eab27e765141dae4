/* thread.h: starting a thread that leaves signals to the program. */
#pragma once
#include <pthread.h>

/* Returns 0 or an errno, as pthread_create does. */
int thread_start(pthread_t *thread, void *(*run)(void *context), void *context);
