#include "sandbox/layout.h"

const Layout layout_default = {.home = DEFAULT_HOME, .workspace = DEFAULT_WORKSPACE};
