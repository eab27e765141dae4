/* layout.h: how spaces, keys and values lie in LMDB's one B-tree.
 *
 * An LMDB key, here a path, is a tree's prefix and then up to KEY_PIECE bytes of a key:
 *
 *     0 letter                        a fact about the store
 *     width space 0 piece             a space's keys
 *     width space 1 name              its tallies
 *     width space 2 number 0 piece    its subtrees
 *
 * LMDB's keys stop at 511 bytes. So the first piece of a longer key, with a zero byte added, is a
 * link, whose value numbers a subtree that holds the rest in the same way. A link sorts just where
 * the keys behind it belong.
 *
 * Every stored value starts with a Seal. */
#pragma once
#include "base/hash.h"
#include "store/store.h"

#include <endian.h>
#include <lmdb.h>

#define STORE_FORMAT 1
#define KEY_PIECE 480
#define MAX_PATH_LENGTH 511

#define FORMAT_PATH SLICE("\0f")
#define SCHEMA_VERSION_PATH SLICE("\0s")
#define LAST_SUBTREE_PATH SLICE("\0t")

/* The number of the tree in which every key of a space starts. */
#define ROOT_TREE 0
#define TALLY_TREE UINT64_MAX

typedef struct {
    size_t length;
    char bytes[MAX_PATH_LENGTH];
} Path;

/* The prefix of everything in a space. */
void path_of_space(Path *path, Space space);
void path_of_tally(Path *path, StoreKey name);

/* The prefix of one tree. Adding 1 to its last byte gives the tree's end. */
void path_of_tree(Path *path, Space space, uint64_t tree);

/* Adds a key's first piece to a tree's prefix. Returns the rest, which is empty unless the path
 * is now a link. */
Slice path_add_piece(Path *path, Slice key);

static inline Slice path_slice(const Path *path)
{
    return (Slice){path->bytes, path->length};
}

/* The path has a check of its own, so that a neighbour's can be verified without reading its
 * value. It covers the value's length, so that a damaged length is never followed. */
typedef struct {
    uint32_t path_check;
    uint32_t value_check;
} Seal;

static inline Seal seal_of_path(Slice path, size_t value_length)
{
    uint64_t hash = hash_bytes(path) + value_length;
    return (Seal){(uint32_t)hash, (uint32_t)(hash >> 32)};
}

static inline Seal seal_with_value(Seal of_path, Slice value)
{
    return (Seal){of_path.path_check, of_path.value_check ^ (uint32_t)hash_bytes(value)};
}

static inline MDB_val value_of_slice(Slice slice)
{
    return (MDB_val){slice.length, (void *)slice.data};
}

static inline Slice slice_of_value(MDB_val value)
{
    return (Slice){value.mv_data, value.mv_size};
}

/* The order of slice_compare, and so LMDB's own. Most paths differ within their first word. */
static inline int path_compare(Slice a, Slice b)
{
    size_t shared = MIN(a.length, b.length);
    size_t at = 0;
    for (; at + sizeof(uint64_t) <= shared; at += sizeof(uint64_t)) {
        uint64_t left;
        uint64_t right;
        memcpy(&left, a.data + at, sizeof left);
        memcpy(&right, b.data + at, sizeof right);
        if (left != right) {
            return be64toh(left) < be64toh(right) ? -1 : 1;
        }
    }
    for (; at < shared; at++) {
        if (a.data[at] != b.data[at]) {
            return (unsigned char)a.data[at] - (unsigned char)b.data[at];
        }
    }
    return (int)a.length - (int)b.length;
}

int path_compare_values(const MDB_val *a, const MDB_val *b);
