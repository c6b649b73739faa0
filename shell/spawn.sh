#!/bin/sh
# spawn.sh SEAT [--server SOCKET] -- CMD: open a pane, place SEAT there, then run CMD in it.
exec selfid spawn "$@"
