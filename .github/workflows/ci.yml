name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  suite:
    name: Full suite (Linux)
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v4
        with:
          node-version: "24"
      - run: .ci/run
      - name: Type-check the macOS and Windows paths
        run: .venv/bin/mypy --platform darwin && .venv/bin/mypy --platform win32

  bundle:
    name: Smoke check and bundle (${{ matrix.os }})
    strategy:
      fail-fast: false
      matrix:
        # A Linux bundle runs on the glibc that built it and later ones, so an early Ubuntu builds it.
        os: [ubuntu-22.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install Qt's libraries and a desktop with a tray
        if: runner.os == 'Linux'
        working-directory: packaging
        run: |
          python -c 'import environment as e; assert e.install_system_packages(e.QT_PACKAGES); e.install_app()'
          sudo apt-get install --yes xvfb openbox trayer dunst dbus xdotool imagemagick
      - name: Check an install from source
        run: python -m pip install . && python tests/packaging/smoke.py paoding
      - name: Build and check the bundle
        run: python packaging/build.py
      - name: Run it under a real tray
        if: runner.os == 'Linux'
        run: .venv/bin/python tests/packaging/smoke_tray.py dist/paoding-desktop/paoding
      - name: Build the installer
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          choco install innosetup --no-progress --yes
          iscc "/DVersion=$(dist/paoding-desktop/paoding.exe --version)" packaging/windows/installer.iss
      - uses: actions/upload-artifact@v4
        with:
          name: paoding-desktop-${{ runner.os }}
          if-no-files-found: error
          path: |
            dist/*.tar.gz
            dist/*.zip
            dist/*-setup.exe
      - uses: actions/upload-artifact@v4
        with:
          name: pages-${{ runner.os }}
          path: build/bundle/pages/*.png
