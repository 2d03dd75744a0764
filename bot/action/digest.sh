# shellcheck shell=bash
# The digests that .ci/release records and install.sh checks.

# macOS may have only shasum.
if command -v sha256sum >/dev/null; then sha256=(sha256sum); else sha256=(shasum -a 256); fi

# digest prints the SHA-256 of its input.
digest() {
  "${sha256[@]}" | cut -c 1-64
}

source_files() {
  find -L . -path ./.git -prune -o -type f ! -path ./checksums.txt -print0 | LC_ALL=C sort -z
}

# source_digest prints one digest of the names and contents of all files under the current folder, but for
# checksums.txt, which holds it. The names go in apart because the tools print them differently on each system.
source_digest() {
  {
    source_files
    source_files | xargs -0 "${sha256[@]}" | cut -c 1-64
  } | digest
}

# recorded KEY FILE prints a value from the head of a checksums.txt.
recorded() {
  awk -v key="$1" '$1 == "#" && $2 == key { print $3 }' "$2"
}
