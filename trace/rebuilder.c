/* A body rests on its base, that on its own base, and so on. A walk goes down this chain with a
 * list of the ranges that are still missing, so each byte is copied once however long the chain is.
 *
 * Two things are kept, each within a limit. The newest bodies end a walk at its first step when
 * bodies are read in order. Parsed pieces spare a later walk the decompression, and their ranges
 * outlast their literals, since a walk passes most links by. */
#include "trace/rebuilder.h"

#include <string.h>

#include "trace/pieces.h"

#define MAX_KEPT_PIECES (1 << 20)
#define MAX_LITERAL_BYTES (32 << 20)
#define MAX_RECENT_BYTES (16 << 20) /* besides the newest body */
#define MAX_RECENT_BODIES 64
#define LARGE_BODY_BYTES (256 << 10)
/* A hostile chain can cut a body into single bytes. Past these limits a walk gives way to making
 * each body of the chain in turn, and that has a limit too. */
#define MAX_MISSING_RANGES (1 << 20)
#define MAX_WALK_STEPS (1 << 26)
#define MAX_CHAIN_BYTES ((guint64)256 * TRACE_MAX_BODY_BYTES)

typedef struct Link Link;
struct Link {
    gint64 exchange;
    gboolean was_read; /* it has the members from here to `literal_len` */
    TraceMark place;
    gint64 base_exchange;
    Link *base; /* NULL until it is needed */
    size_t len;
    size_t base_len; /* as in Pieces */
    size_t literal_len;
    gboolean sound;   /* the whole body is known to be there */
    GArray *pieces;   /* NULL unless it is in Rebuilder.with_pieces */
    GBytes *literals; /* NULL unless it is in Rebuilder.with_literals */
    GBytes *body;     /* without `gap`; NULL unless it is in Rebuilder.recent */
    ByteRange gap;
};

struct Rebuilder {
    TraceSide side;
    FetchLine fetch;
    gpointer data;
    GHashTable *links;      /* by exchange */
    GPtrArray *with_pieces; /* of Link */
    size_t piece_count;
    GQueue with_literals; /* of Link, oldest first */
    size_t literal_bytes;
    GPtrArray *recent; /* of Link, oldest first */
};

typedef enum {
    WALK_OK,
    WALK_BROKEN,
    WALK_TOO_LONG,
} WalkResult;

typedef struct {
    char *out;
    GArray *missing; /* of Copy, from the body of the next link to `out` */
    size_t steps;
} Walk;

static void drop_pieces(gpointer data)
{
    g_clear_pointer(&((Link *)data)->pieces, g_array_unref);
}

static void drop_body(gpointer data)
{
    g_clear_pointer(&((Link *)data)->body, g_bytes_unref);
}

Rebuilder *rebuilder_new(TraceSide side, FetchLine fetch, gpointer data)
{
    Rebuilder *rebuilder = g_new(Rebuilder, 1);
    *rebuilder = (Rebuilder){
        .side = side,
        .fetch = fetch,
        .data = data,
        .links = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .with_pieces = g_ptr_array_new_with_free_func(drop_pieces),
        .recent = g_ptr_array_new_with_free_func(drop_body),
    };
    return rebuilder;
}

static void drop_literals(Rebuilder *rebuilder, size_t most_bytes)
{
    while (rebuilder->literal_bytes > most_bytes) {
        Link *link = g_queue_pop_head(&rebuilder->with_literals);
        rebuilder->literal_bytes -= g_bytes_get_size(link->literals);
        g_clear_pointer(&link->literals, g_bytes_unref);
    }
}

void rebuilder_free(Rebuilder *rebuilder)
{
    if (!rebuilder)
        return;
    drop_literals(rebuilder, 0);
    g_ptr_array_unref(rebuilder->with_pieces);
    g_ptr_array_unref(rebuilder->recent);
    g_hash_table_unref(rebuilder->links);
    g_free(rebuilder);
}

static void keep_pieces(Rebuilder *rebuilder, Link *link, const Pieces *pieces)
{
    if (!link->pieces) {
        if (rebuilder->piece_count > MAX_KEPT_PIECES) {
            g_ptr_array_set_size(rebuilder->with_pieces, 0);
            rebuilder->piece_count = 0;
        }
        link->pieces = g_array_ref(pieces->list);
        rebuilder->piece_count += pieces->list->len;
        g_ptr_array_add(rebuilder->with_pieces, link);
    }
    if (!link->literals && pieces->literals->len > 0) {
        drop_literals(rebuilder, MAX_LITERAL_BYTES);
        link->literals = g_bytes_new(pieces->literals->str, pieces->literals->len);
        rebuilder->literal_bytes += pieces->literals->len;
        g_queue_push_tail(&rebuilder->with_literals, link);
    }
}

/* Gives the link its pieces and literals, at least until another link is read. */
static gboolean read_link(Rebuilder *rebuilder, Link *link)
{
    Line line;
    if (!rebuilder->fetch(rebuilder->data, link->exchange, &line, &link->place))
        return FALSE;
    g_autoptr(Pieces) pieces = pieces_parse(line.bodies[rebuilder->side]);
    if (!pieces)
        return FALSE;
    /* A file that was written over may give another body the second time. */
    if (link->was_read && (pieces->len != link->len || pieces->base_len != link->base_len ||
                           pieces->literals->len != link->literal_len))
        return FALSE;
    link->was_read = TRUE;
    link->base_exchange = line.base;
    link->len = pieces->len;
    link->base_len = pieces->base_len;
    link->literal_len = pieces->literals->len;
    keep_pieces(rebuilder, link, pieces);
    return TRUE;
}

static Link *find_link(Rebuilder *rebuilder, gint64 exchange)
{
    Link *link = g_hash_table_lookup(rebuilder->links, GSIZE_TO_POINTER(exchange));
    if (link)
        return link;
    link = g_new0(Link, 1);
    link->exchange = exchange;
    if (!read_link(rebuilder, link)) {
        g_free(link);
        return NULL;
    }
    g_hash_table_insert(rebuilder->links, GSIZE_TO_POINTER(exchange), link);
    return link;
}

/* A base has to come earlier in the file. So a chain has no cycle, and a walk does not go back and
 * forth between frames. */
static Link *find_base(Rebuilder *rebuilder, Link *link)
{
    if (link->base)
        return link->base;
    Link *base = find_link(rebuilder, link->base_exchange);
    if (!base || base->len < link->base_len)
        return NULL;
    gboolean earlier = base->place.frame == link->place.frame
                           ? base->place.offset < link->place.offset
                           : base->place.frame < link->place.frame;
    return link->base = earlier ? base : NULL;
}

/* The bytes that `wanted` names, if the body that is kept for `link` has them; otherwise NULL. */
static const char *find_kept(const Link *link, Copy wanted)
{
    if (!link->body)
        return NULL;
    const char *kept = slice_of_bytes(link->body).data;
    if (link->gap.len == 0 || wanted.from + wanted.len <= link->gap.start)
        return kept + wanted.from;
    gboolean is_after = wanted.from >= link->gap.start + link->gap.len;
    return is_after ? kept + wanted.from - link->gap.len : NULL;
}

/* Copies the literals within `wanted`, and adds the rest of it to what is missing. */
static gboolean fill_from_pieces(Rebuilder *rebuilder, Walk *walk, Link *link, Copy wanted)
{
    if (!link->pieces && !read_link(rebuilder, link))
        return FALSE;
    for (const Piece *piece = pieces_find(link->pieces, wanted.from); wanted.len; piece++) {
        size_t skipped = wanted.from - piece->range.to;
        Copy part = {wanted.to, piece->range.from + skipped,
                     MIN(wanted.len, piece->range.len - skipped)};
        if (!piece->literal)
            g_array_append_val(walk->missing, part);
        else if (link->literals || read_link(rebuilder, link))
            memcpy(walk->out + part.to, slice_of_bytes(link->literals).data + part.from, part.len);
        else
            return FALSE;
        wanted = (Copy){wanted.to + part.len, wanted.from + part.len, wanted.len - part.len};
        walk->steps++;
    }
    return TRUE;
}

/* Each range of `wanted` is within the body of `link`. */
static WalkResult fill_from_link(Rebuilder *rebuilder, Walk *walk, Link *link, const GArray *wanted)
{
    for (guint i = 0; i < wanted->len; i++) {
        Copy range = g_array_index(wanted, Copy, i);
        const char *kept = find_kept(link, range);
        if (kept) {
            memcpy(walk->out + range.to, kept, range.len);
            continue;
        }
        if (walk->missing->len > MAX_MISSING_RANGES || walk->steps > MAX_WALK_STEPS)
            return WALK_TOO_LONG;
        if (!fill_from_pieces(rebuilder, walk, link, range))
            return WALK_BROKEN;
    }
    return WALK_OK;
}

/* Keeps the body for `link`, in place of its base's. */
static void keep_body(Rebuilder *rebuilder, Link *link, GBytes *body, ByteRange gap)
{
    GPtrArray *recent = rebuilder->recent;
    g_ptr_array_remove(recent, link);
    if (link->base)
        g_ptr_array_remove(recent, link->base);
    guint first = recent->len;
    for (size_t bytes = 0; first > 0 && recent->len - first < MAX_RECENT_BODIES; first--) {
        bytes += g_bytes_get_size(((Link *)recent->pdata[first - 1])->body);
        if (bytes > MAX_RECENT_BYTES)
            break;
    }
    if (first > 0)
        g_ptr_array_remove_range(recent, 0, first);
    link->body = body;
    link->gap = gap;
    link->sound |= gap.len == 0;
    g_ptr_array_add(recent, link);
}

/* Leaves the body in `top->body`. */
static WalkResult walk_chain(Rebuilder *rebuilder, Link *top, ByteRange gap)
{
    size_t len = top->len - gap.len;
    /* With a size that is new each time, malloc would map fresh pages for every large body. */
    g_autofree char *out =
        g_malloc(len < LARGE_BODY_BYTES ? len + 1 : (len | (LARGE_BODY_BYTES - 1)) + 1);
    out[len] = '\0';
    g_autoptr(GArray) wanted = g_array_new(FALSE, FALSE, sizeof(Copy));
    g_autoptr(GArray) missing = g_array_new(FALSE, FALSE, sizeof(Copy));
    if (gap.start > 0)
        g_array_append_val(wanted, ((Copy){0, 0, gap.start}));
    if (len > gap.start)
        g_array_append_val(wanted, ((Copy){gap.start, gap.start + gap.len, len - gap.start}));
    Walk walk = {out, missing, 0};
    for (Link *link = top; link; link = find_base(rebuilder, link)) {
        WalkResult result = fill_from_link(rebuilder, &walk, link, wanted);
        if (result != WALK_OK)
            return result;
        if (missing->len == 0) {
            keep_body(rebuilder, top, g_bytes_new_take(g_steal_pointer(&out), len), gap);
            return WALK_OK;
        }
        g_array_append_vals(g_array_set_size(wanted, 0), missing->data, missing->len);
        g_array_set_size(missing, 0);
    }
    return WALK_BROKEN;
}

/* Makes each body of the chain from the one before it, which takes a walk of one step. */
static WalkResult build_from_root(Rebuilder *rebuilder, Link *top, ByteRange gap)
{
    g_autoptr(GPtrArray) chain = g_ptr_array_new();
    guint64 bytes = 0;
    for (Link *link = top; link->base_len > 0 && !(link->body && link->gap.len == 0);) {
        link = find_base(rebuilder, link);
        if (!link || (bytes += link->len) > MAX_CHAIN_BYTES)
            return WALK_BROKEN;
        g_ptr_array_add(chain, link);
    }
    for (guint i = chain->len; i-- > 0;) {
        if (walk_chain(rebuilder, chain->pdata[i], (ByteRange){0}) != WALK_OK)
            return WALK_BROKEN;
    }
    return walk_chain(rebuilder, top, gap);
}

GBytes *rebuilder_build(Rebuilder *rebuilder, gint64 exchange, ByteRange gap)
{
    Link *link = find_link(rebuilder, exchange);
    if (!link || gap.start > link->len || gap.len > link->len - gap.start)
        return NULL;
    if (link->body && link->gap.start == gap.start && link->gap.len == gap.len)
        return g_bytes_ref(link->body);
    WalkResult result = walk_chain(rebuilder, link, gap);
    if (result == WALK_TOO_LONG)
        result = build_from_root(rebuilder, link, gap);
    return result == WALK_OK ? g_bytes_ref(link->body) : NULL;
}

/* If the base is sound and long enough, so is the body, and its bytes need not be made. */
gboolean rebuilder_check(Rebuilder *rebuilder, gint64 exchange)
{
    /* One who only checks bodies has no use for literals. */
    if (rebuilder->recent->len == 0)
        drop_literals(rebuilder, 0);
    Link *link = find_link(rebuilder, exchange);
    if (!link)
        return FALSE;
    const Link *base = link->base_len > 0 ? find_base(rebuilder, link) : NULL;
    link->sound |= link->base_len == 0 || (base && base->sound);
    if (!link->sound)
        g_bytes_unref(rebuilder_build(rebuilder, exchange, (ByteRange){0}));
    return link->sound;
}

GArray *rebuilder_list_copies(Rebuilder *rebuilder, gint64 exchange, gint64 *base)
{
    Link *link = find_link(rebuilder, exchange);
    if (!link || (!link->pieces && !read_link(rebuilder, link)))
        return NULL;
    GArray *copies = g_array_new(FALSE, FALSE, sizeof(Copy));
    for (guint i = 0; i < link->pieces->len; i++) {
        const Piece *piece = &g_array_index(link->pieces, Piece, i);
        if (!piece->literal)
            g_array_append_val(copies, piece->range);
    }
    *base = link->base_exchange;
    return copies;
}
