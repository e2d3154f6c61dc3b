/* Takes out of a text what differs between two runs of the same conversation: dates, times and
 * random ids, the folders that moved, and whatever a profile lists under `replay.varies`. */
#pragma once

#include "profile/profile.h"
#include "replay/folder_move.h"

typedef struct Mask Mask;

/* `profile` may be NULL. A number counts as a time if it is within a year of now. */
Mask *mask_new(const Profile *profile);
void mask_free(Mask *mask);

/* Call these two before any text is masked. `move` is borrowed, and may be NULL. */
void mask_set_move(Mask *mask, const FolderMove *move);
/* Stretches the numbers that count as times to a year round this one, in seconds since 1970. */
void mask_add_time(Mask *mask, gint64 seconds);

/* The text without those parts and the space at its ends. It lasts as long as the mask, and equal
 * results are the same pointer. A text that was seen before costs little more than a memcmp. */
const char *mask_text(Mask *mask, const char *text);
/* The same for JSON, whose spacing and order of keys do not count either. */
const char *mask_json(Mask *mask, const char *text);
/* As mask_json, but dates, times and ids stay: for what the agent's author has chosen. */
const char *mask_exact_json(Mask *mask, const char *text);
/* The one pointer for a text that is to be compared as it is. NULL stands for "". */
const char *mask_intern(Mask *mask, const char *text);
/* The same for these lines, sorted. The array may be changed. */
const char *mask_join_lines(Mask *mask, GPtrArray *lines);
