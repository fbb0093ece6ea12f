#!/usr/bin/env bash
# Usage: deploy/release.sh [VERSION]
# Builds the commit HEAD into dist/: an archive, a .deb and SHA256SUMS. Needs Go, gcc, git and dpkg-deb.
# VERSION defaults to the latest v tag, and DEB_MAINTAINER names the package's maintainer.
set -euo pipefail
umask 022
cd "$(dirname "${BASH_SOURCE[0]}")/.."

fail() { printf 'deploy/release.sh: %s\n' "$*" >&2; exit 2; }

for tool in go git dpkg-deb; do
    command -v "$tool" >/dev/null || fail "$tool is not installed"
done
git rev-parse --verify --quiet HEAD >/dev/null || fail "this needs a git checkout; without one, use deploy/build.sh"
git diff --quiet HEAD || echo "deploy/release.sh: uncommitted changes are left out" >&2

version="${1:-$(git describe --tags --match 'v[0-9]*' 2>/dev/null |
    sed -E 's/-([0-9]+)-(g[0-9a-f]+)$/+\1.\2/' | grep . || echo "0.0.0+$(git rev-list --count HEAD).g$(git rev-parse --short HEAD)")}"
version="${version#v}"
[[ "$version" =~ ^[0-9][0-9A-Za-z.+-]*$ ]] || fail "invalid version \"$version\": want one such as 1.2.3 or 1.2.3-rc1"
# For dpkg, ~ sorts a pre-release before its release.
deb_version="${version//-/\~}"
arch="$(go env GOARCH)"
[[ "$(go env GOOS)/$arch" == "linux/$(go env GOHOSTARCH)" && "$arch" =~ ^(amd64|arm64)$ ]] ||
    fail "build on the machine that it is for: Linux on amd64 or arm64"
maintainer="${DEB_MAINTAINER:-$(git log -1 --format='%cn <%ce>')}"
SOURCE_DATE_EPOCH="$(git log -1 --format=%ct)"
export SOURCE_DATE_EPOCH

dist="$PWD/dist"
name="antlion_${version}_linux_$arch"
deb="antlion_${deb_version}_$arch.deb"
work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT
tree="$work/$name"

make_tree() {
    local shell
    deploy/build.sh "$tree" "v$version"
    cp -r LICENSE README.md SECURITY.md docs "$tree"
    mkdir "$tree/deploy" "$tree/completions"
    cp -r deploy/{baits,recipes,antlion.1,antlion.example.toml,antlion.sysusers,egress.nft} deploy/*.{service,timer} "$tree/deploy"
    sed 's|^#data = .*|data = "/var/lib/antlion"|' deploy/antlion.example.toml >"$tree/deploy/antlion.toml"
    for shell in bash zsh fish; do
        "$tree/antlion" completion "$shell" >"$tree/completions/antlion.$shell"
    done
}

make_deb() {
    local root="$work/root" control
    local doc="$root/usr/share/doc/antlion"
    install -D "$tree/antlion" "$root/usr/bin/antlion"
    install -D -m 644 -t "$root/etc/antlion" "$tree"/deploy/{antlion.toml,egress.nft}
    install -D -m 644 -t "$root/lib/systemd/system" deploy/*.{service,timer}
    install -D -m 644 deploy/antlion.sysusers "$root/usr/lib/sysusers.d/antlion.conf"
    install -D -m 644 deploy/antlion.1 "$root/usr/share/man/man1/antlion.1"
    install -D -m 644 deploy/debian/lintian-overrides "$root/usr/share/lintian/overrides/antlion"
    install -D -m 644 "$tree/completions/antlion.bash" "$root/usr/share/bash-completion/completions/antlion"
    install -D -m 644 "$tree/completions/antlion.zsh" "$root/usr/share/zsh/vendor-completions/_antlion"
    install -D -m 644 "$tree/completions/antlion.fish" "$root/usr/share/fish/vendor_completions.d/antlion.fish"
    install -D -m 644 -t "$doc" README.md SECURITY.md deploy/debian/copyright "$tree/THIRD_PARTY_LICENSES"
    install -D -m 644 -t "$doc/deploy" deploy/antlion.example.toml
    cp -r docs "$doc"
    cp -r deploy/{baits,recipes} "$doc/deploy"
    printf 'antlion (%s) unstable; urgency=medium\n\n  * Release v%s.\n\n -- %s  %s\n' \
        "$deb_version" "$version" "$maintainer" "$(date -uR -d "@$SOURCE_DATE_EPOCH")" >"$doc/changelog"
    gzip -9n "$doc/changelog" "$root/usr/share/man/man1/antlion.1"

    control="$(<deploy/debian/control)"
    control="${control/@VERSION@/"$deb_version"}"
    control="${control/@ARCH@/"$arch"}"
    control="${control/@MAINTAINER@/"$maintainer"}"
    control="${control/@SIZE@/"$(du -sk --apparent-size "$root" | cut -f1)"}"
    install -D -t "$root/DEBIAN" deploy/debian/{postinst,prerm,postrm}
    install -m 644 deploy/debian/conffiles "$root/DEBIAN"
    echo "$control" >"$root/DEBIAN/control"
    (cd "$root" && find lib usr -type f -print0 | LC_ALL=C sort -z | xargs -0 md5sum >DEBIAN/md5sums)
    dpkg-deb --root-owner-group -Zxz -z3 --build "$root" "$dist/$deb" >/dev/null
}

mkdir -p "$dist" "$work/src"
git archive HEAD | tar -x --no-same-permissions --no-same-owner -C "$work/src"
cd "$work/src"
make_tree
tar -c -C "$work" --sort=name --owner=0 --group=0 --numeric-owner --mtime="@$SOURCE_DATE_EPOCH" "$name" |
    gzip -n >"$dist/$name.tar.gz"
make_deb
cd "$dist"
sha256sum "$name.tar.gz" "$deb" | tee SHA256SUMS
