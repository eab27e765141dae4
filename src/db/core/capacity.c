#include "db/core/capacity.h"

#include "db/core/faults.h"
#include "db/core/state.h"

#define READ_UNIT (4 * KILOBYTE)
#define WRITE_UNIT KILOBYTE
#define PROVISIONED_BURST (300 * SECOND)
#define ON_DEMAND_BURST SECOND

static double units_for(size_t size, size_t unit)
{
    size_t units = (size + unit - 1) / unit;
    return (double)MAX(units, 1);
}

double read_units(size_t size, Consistency consistency)
{
    static const double weights[] = {
        [READ_EVENTUAL] = 0.5, [READ_CONSISTENT] = 1, [READ_TRANSACTIONAL] = 2};
    return units_for(size, READ_UNIT) * weights[consistency];
}

double write_units(size_t size)
{
    return units_for(size, WRITE_UNIT);
}

/* A local index draws on its table's capacity. */
static Bucket bucket_of(const Table *table, const Index *index, bool for_writes)
{
    const Index *owner = index->kind == INDEX_LOCAL ? &table->primary : index;
    Rates rates = table->on_demand ? owner->throughput.maximum : owner->throughput.provisioned;
    return (Bucket){.space = owner->space,
                    .for_writes = for_writes,
                    .rate = for_writes ? rates.write : rates.read,
                    .burst = table->on_demand ? ON_DEMAND_BURST : PROVISIONED_BURST};
}

static Charge *new_charge(Transaction *transaction, const Table *table, const Index *index,
                          bool for_writes)
{
    Charge *charge = NEW(transaction->scope, Charge, 1);
    if (charge) {
        *charge = (Charge){.table = table, .index = index, .for_writes = for_writes};
        if (transaction->database->throttle) {
            charge->bucket = bucket_of(table, index, for_writes);
            charge->moment = transaction_now(transaction);
        }
    }
    return charge;
}

bool capacity_charge(Transaction *transaction, const Table *table, const Index *index,
                     bool for_writes, double units)
{
    Charge **link = &transaction->charges;
    while (*link && ((*link)->index->space != index->space || (*link)->for_writes != for_writes)) {
        link = &(*link)->next;
    }
    TRY(*link || (*link = new_charge(transaction, table, index, for_writes)));
    (*link)->units += units;
    return true;
}

static bool refuse(Transaction *transaction, const Table *table, const Index *index,
                   bool for_writes, bool at_maximum)
{
    TRY(transaction->throttled = new_charge(transaction, table, index, for_writes));
    bool is_index = index->kind == INDEX_GLOBAL;
    if (at_maximum) {
        return fail(transaction->scope, ERROR_THROTTLING,
                    "Throughput exceeds the maximum OnDemandThroughput configured on table or "
                    "index");
    }
    return fail(transaction->scope, ERROR_THROUGHPUT_EXCEEDED,
                "The level of configured provisioned throughput for %s was exceeded. Consider "
                "increasing your provisioning level %swith the UpdateTable API.",
                is_index ? "one or more global secondary indexes of the table" : "the table",
                is_index ? "for the under-provisioned global secondary indexes " : "");
}

static bool admit(Transaction *transaction, const Table *table, const Index *index, bool for_writes)
{
    Bucket bucket = bucket_of(table, index, for_writes);
    if (!transaction->database->throttle || bucket.rate == 0) {
        return true;
    }
    double pending = 0;
    for (const Charge *charge = transaction->charges; charge; charge = charge->next) {
        if (charge->bucket.space == bucket.space && charge->for_writes == for_writes) {
            pending += charge->units;
        }
    }
    return throttle_admits(transaction->database->throttle, bucket, pending,
                           transaction_now(transaction)) ||
           refuse(transaction, table, index, for_writes, table->on_demand);
}

static bool admit_unless_struck(Transaction *transaction, const Table *table, const Index *index,
                                Slice key, bool for_writes)
{
    ErrorType fault = fault_meet_item(transaction, table, key, for_writes);
    if (fault == ERROR_TRANSACTION_CONFLICT) {
        return fail(transaction->scope, fault, "Transaction is ongoing for the item");
    }
    return fault ? refuse(transaction, table, index, for_writes, false)
                 : admit(transaction, table, index, for_writes);
}

bool capacity_admit_read(Transaction *transaction, const Table *table, const Index *index,
                         Slice key)
{
    return admit_unless_struck(transaction, table, index, key, false);
}

bool capacity_admit_write(Transaction *transaction, const Table *table, Slice key)
{
    TRY(admit_unless_struck(transaction, table, &table->primary, key, true));
    for (size_t i = 0; i < table->index_count; i++) {
        const Index *index = &table->indexes[i];
        TRY(index->kind != INDEX_GLOBAL || admit(transaction, table, index, true));
    }
    return true;
}

bool is_throttling(ErrorType type)
{
    return type == ERROR_THROUGHPUT_EXCEEDED || type == ERROR_THROTTLING;
}

void capacity_settle(Database *database, const Charge *charges)
{
    for (const Charge *charge = charges; charge; charge = charge->next) {
        if (charge->bucket.rate > 0) {
            throttle_take(database->throttle, charge->bucket, charge->units, charge->moment,
                          database_now(database));
        }
    }
}
