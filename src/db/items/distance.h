/* distance.h: how far apart two vectors of float32 are. */
#pragma once
#include "db/schema/table.h"

typedef struct {
    Distance distance;
    const float *components;
    size_t dimensions;
    double norm;
} Probe;

Probe probe_of(Distance distance, const float *components, size_t dimensions);

/* The score that AWS reports. `packed` holds the other vector, at any alignment. */
double probe_score(const Probe *probe, const char *packed);

/* Smaller is nearer, whatever the distance. */
static inline double probe_rank(const Probe *probe, double score)
{
    return probe->distance == DISTANCE_DOT_PRODUCT ? -score : score;
}
