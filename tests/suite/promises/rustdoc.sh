#!/bin/sh
# Unlocks rustdoc's JSON. If Cargo saw the variable, it would build every dependency again.
RUSTC_BOOTSTRAP=1 exec rustdoc "$@"
