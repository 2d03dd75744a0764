name: Release

on:
  workflow_dispatch:
    inputs:
      version:
        description: The version to release, such as v1.2.3 or v1.2.3-rc.1
        required: true

permissions: {}

concurrency: release

env:
  VERSION: ${{ inputs.version }}

jobs:
  check:
    permissions: {contents: read}
    uses: ./.github/workflows/ci.yml

  build:
    # Not beside the checks: their tools could then replace the artifact.
    needs: check
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions: {contents: read}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with: {persist-credentials: false}
      - uses: actions/setup-go@4a3601121dd01d1626a1e23e37211e3254c1c06c # v6.4.0
        # The newest patch of Go, and no cache that another run could have written.
        with: {go-version: "1.26", check-latest: true, cache: false}
      - run: .ci/release "$VERSION"
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with: {name: dist, path: dist, if-no-files-found: error}

  publish:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write # for the tag and the release
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with: {persist-credentials: false}
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with: {name: dist, path: dist}
      - name: Commit the checksums, and tag
        run: |
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          .ci/release-tag
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        # The files go up before the tag, so that a failed upload leaves no tag without its binaries.
        run: |
          gh auth setup-git
          if git ls-remote --exit-code origin "refs/tags/$VERSION"; then
            echo "::error::$VERSION is tagged already. Publish its draft if there is one, or choose another version."
            exit 1
          fi
          prerelease=false
          if [[ $VERSION == *-* ]]; then prerelease=true; fi
          gh release create "$VERSION" dist/* --draft --prerelease="$prerelease" --title "$VERSION" --generate-notes
          git push origin "refs/tags/$VERSION"
          gh release edit "$VERSION" --draft=false --verify-tag

  image:
    needs: publish
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
      packages: write # for the image
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with: {persist-credentials: false}
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with: {name: dist, path: dist}
      - run: .ci/release-image localhost/qaloop
      - name: Push
        env:
          TOKEN: ${{ github.token }}
        run: |
          buildah login --username "$GITHUB_ACTOR" --password-stdin ghcr.io <<<"$TOKEN"
          buildah manifest push --all localhost/qaloop "docker://ghcr.io/${GITHUB_REPOSITORY,,}:$VERSION"
