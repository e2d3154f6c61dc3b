#include <string.h>

#include "sandbox/shim/shim.h"

int main(int argc, char **argv)
{
    if (argc < 4)
        return SHIM_STATUS_FAILED;
    return strcmp(argv[1], "drop") == 0 ? shim_drop(argv + 2) : shim_init(argv + 2);
}
