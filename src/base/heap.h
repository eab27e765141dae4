/* heap.h: an array, in a Buffer, whose first element is always its least. */
#pragma once
#include "base/buffer.h"

typedef struct {
    Buffer elements;
    size_t element_size;
    bool (*precedes)(const void *a, const void *b);
} Heap;

/* Fails as a Buffer does. */
void heap_push(Heap *heap, const void *element);

/* NULL if it is empty. Valid until the heap next changes. */
static inline const void *heap_least(const Heap *heap)
{
    return heap->elements.length ? heap->elements.data : NULL;
}

/* Removes the least, and adds `element` unless that is NULL. Cannot fail. */
void heap_replace_least(Heap *heap, const void *element);
