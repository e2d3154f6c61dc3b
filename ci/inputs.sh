# shellcheck shell=bash
# What ci/gate and ci/audit share: the result folder `out`, and the `options` that both pass on.
set -euo pipefail

lines() {
    tr -d '\r' <<<"$1" | sed 's/^[[:blank:]]*//; s/[[:blank:]]*$//; /^$/d'
}

out=${GATEPOST_OUT:-gatepost-results}
options=(--out "$out")
version=$(lines "${GATEPOST_HARNESS_VERSION-}")
[[ -z $version ]] || options+=(--harness-version "$version")
