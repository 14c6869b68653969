#!/bin/sh
# Type-checks the program and its tests for Windows and macOS, from Linux. It needs micromamba.
# Nothing is linked, so a stand-in that only creates its output files serves as the C compiler.
set -eu
top=$(cd "$(dirname "$0")/../.." && pwd)
tools=$top/target/other-systems
# The newest version for which conda-forge has the compiler and both standard libraries.
version=1.96.0
targets='x86_64-pc-windows-msvc aarch64-apple-darwin'

if ! cmp -s "$0" "$tools/installed-by"; then
    rm -rf "$tools"
    set -- "rust=$version" rust-std-x86_64-unknown-linux-gnu="$version"
    for target in $targets; do set -- "$@" "rust-std-$target=$version"; done
    micromamba create -q -y -p "$tools/rust" -c conda-forge "$@"
    cp "$0" "$tools/installed-by"
fi

cat >"$tools/stand-in" <<'END'
#!/bin/sh
previous=
for word; do
    case $previous in -o | cq | cqD | crs) : >"$word" ;; esac
    case $word in -Fo*) : >"${word#-Fo}" ;; -out:*) : >"${word#-out:}" ;; esac
    previous=$word
done
END
chmod +x "$tools/stand-in"

cd "$top"
export PATH="$tools/rust/bin:$PATH" TARGET_CC="$tools/stand-in" TARGET_AR="$tools/stand-in"
export CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=cc
for target in $targets; do
    RUSTFLAGS='-D warnings' cargo check --locked --keep-going --all-targets --target "$target" --target-dir "$tools/build"
done
