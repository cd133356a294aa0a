#!/bin/sh
# Adds Paoding Desktop to this user's application menu, or takes it out again with --remove.
# In a bundle it also links the `paoding` beside it into ~/.local/bin; elsewhere it uses the one on PATH.
set -eu
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd -P)
data=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$data/applications/paoding-desktop.desktop
link=$HOME/.local/bin/paoding

case ${1:-} in
--remove)
  rm -f "$entry" "$data"/icons/hicolor/*/apps/paoding-desktop.*
  if [ "$(readlink "$link")" = "$here/paoding" ]; then rm "$link"; fi
  exit 0
  ;;
'') ;;
*)
  echo "usage: $0 [--remove]" >&2
  exit 2
  ;;
esac

if [ -x "$here/paoding" ]; then
  program=$here/paoding icons=$here/icons
  mkdir -p "${link%/*}"
  # A link that leads nowhere is from a bundle that was moved or deleted.
  if [ ! -e "$link" ]; then
    ln -sf "$program" "$link"
  elif [ "$(readlink "$link")" != "$program" ]; then
    echo "$link is another copy, and is left as it is."
  fi
elif program=$(command -v paoding); then
  icons=$here/../icons
else
  echo "paoding is not on PATH. Install it first." >&2
  exit 1
fi

mkdir -p "$data/applications" "$data/icons"
cp -R "$icons/hicolor" "$data/icons/"
# Escaped twice: once as an argument, once as a value of the file.
quoted=$(printf %s "$program" | sed -e 's/["`$\\]/\\&/g' -e 's/\\/\\\\/g' -e 's/%/%%/g')
{
  grep -v '^Exec=' "$here/paoding-desktop.desktop"
  printf 'Exec="%s"\n' "$quoted"
} >"$entry"
echo "Paoding Desktop is in the application menu."
