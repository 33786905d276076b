# What needs Electron's binary, Windows or macOS. Every other check is in .ci/run.
name: Desktop

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: desktop-${{ github.ref }}
  cancel-in-progress: true

jobs:
  desktop:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, display: xvfb-run --auto-servernum }
          - { os: windows-2025, display: "" }
          - { os: macos-15, display: "" }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash

    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
          cache-dependency-path: "**/package-lock.json"

      - name: Let Chromium make its sandbox
        if: runner.os == 'Linux'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0

      - name: Install and build
        id: build
        run: npm run build

      # Without it the specs would skip, and pass.
      - name: Download Electron
        run: node node_modules/electron/install.js

      - name: Run the console's specs in Electron
        run: ${{ matrix.display }} npx playwright test --project electron

      - name: Build the installers
        id: package
        if: ${{ !cancelled() && steps.build.outcome == 'success' }}
        run: npm run package

      - name: Start the packaged app
        if: ${{ !cancelled() && steps.package.outcome == 'success' }}
        run: ${{ matrix.display }} npx vitest run test/install/packaged-app.test.ts

      - uses: actions/upload-artifact@v5
        if: ${{ !cancelled() && steps.package.outcome == 'success' }}
        with:
          name: installers-${{ runner.os }}
          path: |
            release/*.AppImage
            release/*.deb
            release/*.dmg
            release/*.exe
          if-no-files-found: error
