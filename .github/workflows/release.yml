name: Release

on:
  push:
    tags: ["v*"]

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
          - { os: ubuntu-22.04, name: linux-x86_64, program: nmr, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, name: linux-arm64, program: nmr, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, name: macos-arm64, program: nmr }
          - { os: windows-latest, name: windows-x86_64, program: nmr.exe }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup default 1.95
      - if: matrix.target
        run: .ci/portable ${{ matrix.target }} program/bin
      - if: ${{ !matrix.target }}
        run: cargo install --locked --path crates/cli --root program
      - run: program/bin/nmr shielding testdata/1ubi.pdb -o tensors.csv
      - run: mkdir dist && tar -czf dist/nmr-${{ matrix.name }}.tar.gz LICENSE -C program/bin ${{ matrix.program }}
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --out dist
          manylinux: "2014"
          rust-toolchain: "1.95"
      - run: pip install dist/*.whl && nmr shift testdata/1ubi.pdb -o shifts.csv
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
