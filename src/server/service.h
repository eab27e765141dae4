/* service.h: what all of a server's threads share. Only the counts change once they run. */
#pragma once
#include "server/metrics.h"
#include "server/server.h"

#include <stdatomic.h>

typedef struct {
    ServerOptions options;
    Database *database;
    Store *store;
    Metrics *metrics;
    Slice tls_certificate; /* PEM text. Absent without TLS. */
    Slice tls_key;

    atomic_size_t connections;
    atomic_size_t buffered_bytes;
} Service;

static inline bool service_is_short_of_memory(const Service *service)
{
    return atomic_load_explicit(&service->buffered_bytes, memory_order_relaxed) >
           service->options.max_buffered * MEGABYTE;
}
