/* settings.h: what CreateTable sets and UpdateTable changes, besides keys and indexes. */
#pragma once
#include "api/call.h"
#include "db/schema/table.h"

extern const Shape billing_mode_shape;
extern const Shape provisioned_throughput_shape;
extern const Shape on_demand_throughput_shape;
extern const Shape warm_throughput_shape;
extern const Shape stream_specification_shape;
extern const Shape sse_specification_shape;
extern const Shape table_class_shape;

/* clang-format off */
#define THROUGHPUT_MEMBERS                                                                         \
    MEMBER("ProvisionedThroughput", &provisioned_throughput_shape),                                \
    MEMBER("OnDemandThroughput", &on_demand_throughput_shape),                                     \
    MEMBER("WarmThroughput", &warm_throughput_shape)

#define SETTING_MEMBERS                                                                            \
    MEMBER("StreamSpecification", &stream_specification_shape),                                    \
    MEMBER("SSESpecification", &sse_specification_shape),                                          \
    MEMBER("TableClass", &table_class_shape),                                                      \
    MEMBER("DeletionProtectionEnabled", &boolean_shape)
/* clang-format on */

/* By StreamView, and by TableClass less one. Both end with NULL. */
extern const char *const stream_view_names[];
extern const char *const table_class_names[];

/* Whether a BillingMode, which may be NULL, is PAY_PER_REQUEST. */
bool is_on_demand(const Json *billing_mode, bool otherwise);

/* Refuses a ProvisionedThroughput, which may be NULL, that no table could have. */
MUST_USE bool check_provisioned_bounds(Scope *scope, const Json *json);

/* Applies those of THROUGHPUT_MEMBERS that `parent` has to the table's primary or a global index,
 * and leaves it fit for the table's billing mode. */
MUST_USE bool read_throughput(Scope *scope, const Json *parent, const Table *table, Index *index);

/* `json` is an SSESpecification, or NULL. */
MUST_USE bool read_encryption(Scope *scope, const Json *json, Table *table);

/* Applies those of SETTING_MEMBERS that `parent` has. */
MUST_USE bool read_settings(Scope *scope, const Json *parent, Table *table);

#define NO_GLOBAL_TABLES "Global tables need other AWS regions, which stator does not have"
