#!/bin/sh
# send.sh TEAM FROM TO MESSAGE [--submit]: claim FROM's pane, then deliver. A MESSAGE of - is read from stdin.
exec selfid send "$@"
