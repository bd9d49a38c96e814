#!/bin/sh
# The plugin ships no binaries. This runs the installed one that is named, or says how to get it.

name=$1
shift
# Claude Code's PATH may lack the folders that the installers use.
PATH=$PATH:$HOME/.local/bin:${CARGO_HOME:-$HOME/.cargo}/bin
root=${0%/hooks/launch.sh}

if [ "$name" = keryx ] && command -v keryx-jev >/dev/null; then
  name=keryx-jev
fi
if command -v "$name" >/dev/null; then
  JEV_FROM_PLUGIN=$name exec "$name" "$@"
fi

advice="keryx: the plugin is on, but its programs are not installed, so nothing is checked. With Rust installed, run: sh '$root/install.sh'"
case $name in
  keryx) echo "$advice" ;;
  jev-edit-guard)
    case $(cat) in
      *'"agent_id"'* | *'"compact"'*) ;;
      *'"SessionStart"'*) printf '{"systemMessage": "%s"}\n' "$(printf %s "$advice" | tr -d '[:cntrl:]' | sed 's/["\\]/\\&/g')" ;;
    esac
    ;;
esac
exit 0
