#!/bin/sh
# install.sh install|uninstall: the one list of what is installed. package.mk sets the variables.
set -eu
action=$1
here=tools/package
umask 022

fill_in() {
    sed -e "s|@PREFIX@|$PREFIX|g" -e "s|@SYSCONFDIR@|$SYSCONFDIR|g" \
        -e "s|@VERSION@|$VERSION|g" -e "s|@LIBS@|$LIBS|g" "$here/$1"
}

# place MODE PATH COMMAND...: PATH, under the prefix, holds what COMMAND prints. It is renamed into
# place, so a running server keeps its program.
place() {
    mode=$1 path=$DESTDIR$PREFIX/$2
    shift 2
    if [ "$action" = uninstall ]; then
        rm -f "$path"
        return
    fi
    mkdir -p "${path%/*}"
    "$@" >"$path.new"
    chmod "$mode" "$path.new"
    mv -f "$path.new" "$path"
}

describe=$BUILD/tools/describe
place 755 bin/dejalog cat "$BUILD/dejalog"
place 755 bin/dejalog-probe cat "$PROBE"
place 644 include/dejalog.h cat include/dejalog.h
place 644 lib/libdejalog.a cat "$BUILD/libdejalog.a"
place 644 lib/pkgconfig/dejalog.pc fill_in dejalog.pc.in
place 644 lib/systemd/system/dejalog.service fill_in dejalog.service.in
place 644 lib/sysusers.d/dejalog.conf fill_in sysusers.conf.in
place 644 lib/tmpfiles.d/dejalog.conf fill_in tmpfiles.conf.in
place 644 share/man/man1/dejalog.1 "$describe" man
place 644 share/man/man1/dejalog-probe.1 echo .so man1/dejalog.1
place 644 share/bash-completion/completions/dejalog "$describe" bash
place 644 share/zsh/site-functions/_dejalog "$describe" zsh
place 644 share/fish/vendor_completions.d/dejalog.fish "$describe" fish
for page in docs/*.md; do
    place 644 "share/doc/dejalog/${page#docs/}" cat "$page"
done

configuration=$DESTDIR$SYSCONFDIR/dejalog/dejalog.yml
if [ "$action" = uninstall ]; then
    rmdir "$DESTDIR$PREFIX/share/doc/dejalog" 2>/dev/null || true
    echo "Removed dejalog from $DESTDIR$PREFIX. Its configuration and databases are left."
else
    [ -e "$configuration" ] || install -D -m 644 "$here/dejalog.yml" "$configuration"
    echo "Installed dejalog in $DESTDIR$PREFIX."
fi
