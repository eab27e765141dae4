/* throughput.h: billing modes, and the throughput of tables and indexes, as requests set them. */
#pragma once
#include "api/call.h"
#include "db/schema/table.h"

#define BOTH_UNITS_NEEDED                                                                          \
    INVALID_PARAMETER "Both ReadCapacityUnits and WriteCapacityUnits must be specified for "       \
                      "index: "

extern const Shape billing_mode_shape;
extern const Shape provisioned_throughput_shape;
extern const Shape on_demand_throughput_shape;
extern const Shape warm_throughput_shape;

/* clang-format off */
#define THROUGHPUT_MEMBERS                                                                         \
    MEMBER("ProvisionedThroughput", &provisioned_throughput_shape),                                \
    MEMBER("OnDemandThroughput", &on_demand_throughput_shape),                                     \
    MEMBER("WarmThroughput", &warm_throughput_shape)
/* clang-format on */

/* Whether a BillingMode, which may be NULL, is PAY_PER_REQUEST. */
bool is_on_demand(const Json *billing_mode, bool otherwise);

/* Refuses a ProvisionedThroughput, which may be NULL, that no table could have. */
MUST_USE bool check_provisioned_bounds(Scope *scope, const Json *json);

/* Applies those of THROUGHPUT_MEMBERS that `parent` has to the table's primary or a global index,
 * and leaves it fit for the table's billing mode. */
MUST_USE bool read_throughput(Scope *scope, const Json *parent, const Table *table, Index *index);
