/* The pieces of one stored body, as read back from the text that body_encode wrote. */
#pragma once

#include "base/delta.h"

/* Each stand-in is this byte and one more, in UTF-8. */
#define STAND_IN '\xc2'
#define FOR_QUOTE "¨"
#define FOR_NEWLINE "¶"
#define FOR_BYTE "¤" /* two hex digits follow */
#define BASE64_START "{\"base64\":\""

typedef struct {
    Copy range;
    gboolean literal; /* `from` is in Pieces.literals rather than in the base */
} Piece;

typedef struct {
    GArray *list; /* of Piece, in order; none is empty */
    GString *literals;
    size_t len;      /* of the body */
    size_t base_len; /* how long the base has to be; 0 if every piece is a literal */
} Pieces;

/* NULL if `encoded` is malformed or too large. */
Pieces *pieces_parse(Slice encoded);
void pieces_free(Pieces *pieces);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pieces, pieces_free)

/* The piece of a `list` that holds the byte at `offset`, which is within the body. */
const Piece *pieces_find(const GArray *list, size_t offset);
