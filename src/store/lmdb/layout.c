#include "store/lmdb/layout.h"

enum {
    KIND_KEYS,
    KIND_TALLIES,
    KIND_SUBTREES
};

static void add_byte(Path *path, uint64_t byte)
{
    path->bytes[path->length++] = (char)byte;
}

/* Its width and then its bytes, so that small numbers leave room in a path's first word. */
static void add_number(Path *path, uint64_t number)
{
    size_t width = 8 - (size_t)__builtin_clzll(number | 1) / 8;
    add_byte(path, width);
    while (width--) {
        add_byte(path, number >> 8 * width);
    }
}

void path_of_space(Path *path, Space space)
{
    path->length = 0;
    add_number(path, space);
}

void path_of_tally(Path *path, StoreKey name)
{
    path_of_tree(path, name.space, TALLY_TREE);
    path_add_piece(path, name.bytes);
}

void path_of_tree(Path *path, Space space, uint64_t tree)
{
    path_of_space(path, space);
    if (tree != ROOT_TREE && tree != TALLY_TREE) {
        add_byte(path, KIND_SUBTREES);
        add_number(path, tree);
    }
    add_byte(path, tree == TALLY_TREE ? KIND_TALLIES : KIND_KEYS);
}

Slice path_add_piece(Path *path, Slice key)
{
    if (key.length > KEY_PIECE) {
        memcpy(path->bytes + path->length, key.data, KEY_PIECE);
        path->length += KEY_PIECE;
        add_byte(path, 0);
        return slice_from(key, KEY_PIECE);
    }
    if (key.length) {
        /* Not memcpy: knowing the bound, gcc would inline it as a slow string instruction. */
        memmove(path->bytes + path->length, key.data, key.length);
        path->length += key.length;
    }
    return (Slice){0};
}

int path_compare_values(const MDB_val *a, const MDB_val *b)
{
    return path_compare(slice_of_value(*a), slice_of_value(*b));
}
