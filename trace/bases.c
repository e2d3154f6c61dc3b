/* A conversation is known by its bytes alone: a request belongs with the one that it is most like,
 * and takes its place if it repeats nearly all of it. */
#include "trace/bases.h"

#include "base/array.h"
#include "base/delta.h"
#include "trace/body.h"

#define MAX_BASES 16
#define MAX_KEPT_BYTES (6 << 20) /* besides the newest base */
#define MAX_BASE_BYTES (32 << 20)
#define MAX_CHAIN_FRAMES 8

typedef struct {
    gint64 exchange;
    GBytes *request;
    GBytes *response;
    guint depth;      /* how many earlier exchanges it depends on */
    guint root_frame; /* where the first of those is */
} Base;

struct Bases {
    GPtrArray *list; /* of Base, newest first */
};

static void base_free(gpointer data)
{
    Base *base = data;
    g_bytes_unref(base->request);
    g_bytes_unref(base->response);
    g_free(base);
}

static size_t base_size(const Base *base)
{
    return g_bytes_get_size(base->request) + g_bytes_get_size(base->response);
}

Bases *bases_new(void)
{
    Bases *bases = g_new(Bases, 1);
    bases->list = g_ptr_array_new_with_free_func(base_free);
    return bases;
}

void bases_free(Bases *bases)
{
    g_ptr_array_unref(bases->list);
    g_free(bases);
}

static Base *choose(Bases *bases, Slice request, guint frame)
{
    Base *best = NULL;
    size_t best_likeness = 0;
    ARRAY_EACH (Base, base, bases->list) {
        size_t likeness = delta_likeness(slice_of_bytes(base->request), request);
        if (!best || likeness > best_likeness) {
            best = base;
            best_likeness = likeness;
        }
    }
    if (!best || (best->depth < TRACE_MAX_CHAIN && frame - best->root_frame < MAX_CHAIN_FRAMES))
        return best;
    g_ptr_array_remove(bases->list, best);
    return NULL;
}

static size_t copied_bytes(const GArray *copies)
{
    size_t total = 0;
    for (guint i = 0; i < copies->len; i++)
        total += g_array_index(copies, Copy, i).len;
    return total;
}

static void remember(Bases *bases, Base base)
{
    if (base_size(&base) > MAX_BASE_BYTES)
        return;
    size_t kept = 0;
    guint count = 0;
    while (count < MIN(bases->list->len, MAX_BASES - 1) &&
           (kept += base_size(bases->list->pdata[count])) <= MAX_KEPT_BYTES)
        count++;
    g_ptr_array_set_size(bases->list, (gint)count);
    g_bytes_ref(base.request);
    g_bytes_ref(base.response);
    g_ptr_array_insert(bases->list, 0, g_memdup2(&base, sizeof base));
}

void bases_encode(Bases *bases, GString *line, gint64 exchange, guint frame, GBytes *request,
                  GBytes *response)
{
    Base *base = choose(bases, slice_of_bytes(request), frame);
    Slice base_request = slice_of_bytes(base ? base->request : NULL);
    Slice base_response = slice_of_bytes(base ? base->response : NULL);
    g_autoptr(GArray) request_copies = delta_find(base_request, slice_of_bytes(request));
    g_autoptr(GArray) response_copies = delta_find(base_response, slice_of_bytes(response));
    if (request_copies->len + response_copies->len == 0)
        base = NULL;

    g_string_append_printf(line, TRACE_PART_LINK "%" G_GINT64_FORMAT ",%" G_GINT64_FORMAT "]",
                           exchange, base ? base->exchange : 0);
    body_encode(g_string_append(line, TRACE_PART_REQUEST), slice_of_bytes(request), request_copies);
    body_encode(g_string_append(line, TRACE_PART_RESPONSE), slice_of_bytes(response),
                response_copies);

    Base next = {exchange, request, response, base ? base->depth + 1 : 0,
                 base ? base->root_frame : frame};
    if (base && copied_bytes(request_copies) >= base_request.len / 10 * 9)
        g_ptr_array_remove(bases->list, base);
    remember(bases, next);
}
