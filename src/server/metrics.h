/* metrics.h: counts of requests, as Prometheus reads them.
 *
 * Each worker writes to a shard of its own, without a lock. Any thread may add them up. */
#pragma once
#include "api/api.h"

typedef struct Metrics Metrics;

typedef struct {
    size_t connections;
    size_t buffered_bytes;
    StoreStatistics store;
} Gauges;

/* NULL if memory runs out. */
Metrics *metrics_create(size_t shards);
void metrics_destroy(Metrics *metrics);

void metrics_count(Metrics *metrics, size_t shard, const Exchange *exchange, Time elapsed);

void metrics_write(const Metrics *metrics, const Gauges *gauges, Buffer *out);
