#include "base/heap.h"

static char *element_at(const Heap *heap, size_t position)
{
    return heap->elements.data + position * heap->element_size;
}

static size_t count_of(const Heap *heap)
{
    return heap->elements.length / heap->element_size;
}

/* Moves the hole up to where the element belongs, and puts it there. */
static void settle(Heap *heap, size_t hole, const void *element)
{
    while (hole > 0 && heap->precedes(element, element_at(heap, (hole - 1) / 2))) {
        memcpy(element_at(heap, hole), element_at(heap, (hole - 1) / 2), heap->element_size);
        hole = (hole - 1) / 2;
    }
    memmove(element_at(heap, hole), element, heap->element_size);
}

void heap_push(Heap *heap, const void *element)
{
    if (buffer_reserve(&heap->elements, heap->element_size)) {
        heap->elements.length += heap->element_size;
        settle(heap, count_of(heap) - 1, element);
    }
}

/* The hole sinks all the way first: most elements belong near the bottom, so this takes half the
 * comparisons. */
void heap_replace_least(Heap *heap, const void *element)
{
    if (!element) {
        heap->elements.length -= heap->element_size;
        element = element_at(heap, count_of(heap));
    }
    size_t count = count_of(heap);
    size_t hole = 0;
    for (size_t child; (child = 2 * hole + 1) < count; hole = child) {
        child += child + 1 < count &&
                 heap->precedes(element_at(heap, child + 1), element_at(heap, child));
        memcpy(element_at(heap, hole), element_at(heap, child), heap->element_size);
    }
    settle(heap, hole, element);
}
