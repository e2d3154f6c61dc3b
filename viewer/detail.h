/* What the detail pane says of a node. */
#pragma once

#include "viewer/outline.h"
#include "viewer/view.h"

void detail_describe(Sheet *sheet, const Outline *outline, const Node *node, Tab tab);
/* For ViewOps.subject. */
guint64 detail_subject(const Node *node);

/* Every member that is not null, apart from seq, time and kind. */
void detail_members(Sheet *sheet, const cJSON *object);
/* Every member of a `gate` event that was observed. */
void detail_receipt(Sheet *sheet, const cJSON *receipt);
/* A call's arguments, with an edit or a patch as a diff. */
void detail_arguments(Sheet *sheet, const cJSON *arguments);
