/* A trace is replayed in another folder and home than it was recorded in. Their paths must not
 * count in a request, and a reply must not send the client to the old ones. */
#pragma once

#include "trace/event_start.h"
#include "wire/turn.h"

typedef struct FolderMove FolderMove;

/* NULL if `start` names no folder, or the same ones. The workspace is the repository's top where
 * both runs have one. */
FolderMove *folder_move_new(const EventStart *start, const char *workspace, const char *home);
void folder_move_free(FolderMove *move);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FolderMove, folder_move_free)

/* Such as "from /a to /b". Borrowed. */
const char *folder_move_describe(const FolderMove *move);

/* The text with the same word for a folder's old path and its new one. */
char *folder_move_mask(const FolderMove *move, const char *text);

/* A reply's bytes with the new paths for the old. A path that a stream splits is not found. */
GBytes *folder_move_body(const FolderMove *move, GBytes *body);
/* Changes the paths in the turn's text and arguments. */
void folder_move_turn(const FolderMove *move, WireTurn *turn);
