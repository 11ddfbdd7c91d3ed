# Builds the wheels and the sdist, and tries each one. A tag such as v0.1.0 also attaches them to a draft release.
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
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        # The wheels are abi3, so one for each platform serves every Python from 3.11 on.
        include:
          - { name: linux-x86_64, runner: ubuntu-24.04, command: build }
          - { name: linux-aarch64, runner: ubuntu-24.04-arm, command: build }
          - { name: macos-x86_64, runner: macos-15-intel, command: build }
          - { name: macos-arm64, runner: macos-15, command: build }
          - { name: windows-x86_64, runner: windows-2025, command: build }
          - { name: sdist, runner: ubuntu-24.04, command: sdist }
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: PyO3/maturin-action@v1
        with:
          command: ${{ matrix.command }}
          args: --out dist ${{ matrix.command == 'build' && '--release --locked' || '' }}
          manylinux: ${{ matrix.command == 'build' && '2_28' || 'off' }}
      - name: Install it and use it
        run: |
          python -m pip install dist/*
          strudel describe tiger
          strudel build examples/demo.txt -o demo.strudel
          strudel describe tiger -m demo.strudel
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: dist
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
