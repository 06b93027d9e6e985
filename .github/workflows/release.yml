# A tag such as v0.1.0 builds and tests the archives and the npm package, and puts them in a draft release.
# Started by hand, it does the same without the release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          # An old system gives a binary that needs only an old C library.
          - { target: x86_64-unknown-linux-gnu, os: ubuntu-22.04 }
          - { target: x86_64-pc-windows-gnu, os: ubuntu-24.04 }
          - { target: aarch64-apple-darwin, os: macos-15 }
          - { target: x86_64-apple-darwin, os: macos-15 }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check that the tag is the version of the crate and of the npm package
        if: github.ref_type == 'tag'
        run: |
          test "$GITHUB_REF_NAME" = "v$(cargo pkgid | sed 's/.*[@#]//')"
          test "$GITHUB_REF_NAME" = "v$(jq -r .version tools/web/package.json)"
      - if: contains(matrix.target, 'windows')
        run: sudo apt-get update && sudo apt-get install -y gcc-mingw-w64-x86-64
      - run: rustup update stable && rustup default stable
      - run: tools/release/archive ${{ matrix.target }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: |
            target/archives/*.tar.gz
            target/archives/*.zip

  test:
    needs: build
    strategy:
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, os: ubuntu-24.04 }
          - { target: x86_64-pc-windows-gnu, os: windows-2025 }
          - { target: aarch64-apple-darwin, os: macos-15 }
          - { target: x86_64-apple-darwin, os: macos-15-intel }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          name: ${{ matrix.target }}
          path: download
      - name: Unpack the archive, and run it
        run: |
          mkdir ../unpacked
          if [ "$RUNNER_OS" = Windows ]; then unzip -q download/*.zip -d ../unpacked; else tar -xzf download/*.tar.gz -C ../unpacked; fi
          CC=gcc tools/release/smoke-test ../unpacked/nodegraph-*

  npm:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: tools/web/pack
      - name: Install the package, and route with it
        run: |
          mkdir ../project && cd ../project
          npm install "$GITHUB_WORKSPACE"/target/npm/*.tgz
          cp "$GITHUB_WORKSPACE/graphs/depot.graph" .
          sed -n '/^...js$/,/^...$/p' node_modules/waypoint-nodegraph/README.md | sed '1d;$d' | node --input-type=module | grep "guard arrived"
      - uses: actions/upload-artifact@v4
        with:
          name: npm
          path: target/npm/*.tgz

  release:
    if: github.ref_type == 'tag'
    needs: [test, npm]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: sha256sum -- * | tee ../SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "CHANGELOG.md in each archive lists the changes." -- * ../SHA256SUMS
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
