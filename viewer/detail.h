/* What the detail pane says of a node. */
#pragma once

#include "viewer/outline.h"
#include "viewer/view.h"

void detail_describe(Buffer *buffer, const Outline *outline, const Node *node, Tab tab);
/* For ViewOps.subject. */
guint64 detail_subject(const Node *node);

/* Every member that is not null, apart from seq, time and kind. */
void detail_members(Buffer *buffer, const cJSON *object);
/* Every member of a `gate` event that was observed. */
void detail_receipt(Buffer *buffer, const Event *receipt);
