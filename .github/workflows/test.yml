name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        rocm: [6, 7]
    steps:
      - uses: actions/checkout@v4
      - name: Allow the private ROCm its user namespace
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Make room for ROCm
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet
      - name: Install the oldest supported Rust, for the portability checks
        run: rustup toolchain install 1.91 --profile minimal --target x86_64-pc-windows-msvc
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/ggml-hip-sys/objects-v1
            ~/.cache/ggml-hip-sys/toolchain-*
            ~/.cache/huggingface/hub
          key: objects-${{ matrix.rocm }}-${{ github.sha }}
          restore-keys: objects-${{ matrix.rocm }}-
      - run: cargo xtask test --rocm ${{ matrix.rocm }}
        env:
          GGML_HIP_CACHE_SIZE: 500M
