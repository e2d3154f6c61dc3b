/* Takes out of a text what differs between two runs of the same conversation: dates, times and
 * random ids, the folders that moved, and whatever a profile lists under `replay.varies`. */
#pragma once

#include "profile/profile.h"
#include "replay/folder_move.h"

typedef struct Mask Mask;

/* `profile` may be NULL. */
Mask *mask_new(const Profile *profile);
void mask_free(Mask *mask);

/* Call it before any text is masked. `move` is borrowed, and may be NULL. */
void mask_set_move(Mask *mask, const FolderMove *move);

/* The text without those parts and the space at its ends. It lasts as long as the mask, and equal
 * results are the same pointer. A text that was seen before costs little more than a memcmp. */
const char *mask_text(Mask *mask, const char *text);
/* The same for JSON, whose spacing and order of keys do not count either. */
const char *mask_json(Mask *mask, const char *text);
/* The one pointer for a text that is to be compared as it is. NULL stands for "". */
const char *mask_intern(Mask *mask, const char *text);
