#include <string.h>

#include "sandbox/shim/shim.h"

int main(int argc, char **argv)
{
    if (argc < 4)
        return SHIM_STATUS_FAILED;
    if (strcmp(argv[1], "layer") == 0)
        return shim_layer(argv + 2);
    return strcmp(argv[1], "drop") == 0 ? shim_drop(argv + 2) : shim_init(argv + 2);
}
