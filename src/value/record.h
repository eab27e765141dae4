/* record.h: an item as it is stored: the JSON that it is sent back as.
 *
 *   size        4 bytes, little-endian: the item's DynamoDB size
 *   count       4 bytes: top-level attributes
 *   directory   4 bytes each: where in the JSON the attribute starts, in order of name
 *   JSON        canonical, so that equal items have equal bytes
 *
 * A plain read copies the JSON. Anything else finds attributes through the directory and
 * decodes only those. A Record borrows its bytes and is not shared between threads. */
#pragma once
#include "value/value.h"

typedef struct {
    Slice bytes; /* All of it, as the store holds it. */
    Slice json;
    uint32_t size;
    uint32_t count;
    Value *decoded; /* Attributes decoded so far, by position. */
} Record;

/* Checks only that the header fits: the store has verified the bytes. */
MUST_USE bool record_open(Scope *scope, Slice bytes, Record *record);

/* Does not check the size limit. */
MUST_USE bool record_build(Scope *scope, const Value *item, Record *record);

/* A copy of `old` in which each of `changes` (sorted by name, no repeats) is set, or is removed
 * if its value is VALUE_ABSENT. Other attributes are copied without being decoded. */
MUST_USE bool record_change(Scope *scope, Record *old, const Attribute *changes, size_t count,
                            Record *record);

/* The attribute as `"name":{...}`, or an absent slice. Decodes nothing. */
Slice record_member(const Record *record, Slice name);

/* Orders the name of the attribute at `position` against `name`, as slice_compare would. */
int record_compare_name(const Record *record, size_t position, Slice name);

/* NULL if there is no such attribute. Each is decoded once, into `scope`, however often it is
 * asked for. The value may borrow from the record's bytes. */
MUST_USE bool record_get(Scope *scope, Record *record, Slice name, const Value **value);

/* The whole item, checked as a client's would be. */
MUST_USE bool record_decode(Scope *scope, const Record *record, Value *item);
