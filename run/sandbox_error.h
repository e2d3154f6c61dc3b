/* What programs say when a sandbox keeps them from a file or from the network, as patterns. */
#pragma once

#define SANDBOX_FILE_ERROR                                                                         \
    "(?i:read-only file system|permission denied|operation not permitted|resource busy|"           \
    "unable to create temporary)"
#define SANDBOX_NETWORK_ERROR                                                                      \
    "(?i:(failed to|couldn't|could not) (connect|resolve)|connection refused|"                     \
    "network is unreachable)"
