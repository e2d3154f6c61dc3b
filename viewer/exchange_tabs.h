/* The tabs of the detail pane that show the exchange behind a node. */
#pragma once

#include "viewer/outline.h"
#include "viewer/view.h"

void exchange_tabs_describe(Buffer *buffer, const Outline *outline, const Node *node, Tab tab);
