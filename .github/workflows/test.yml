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
      - if: matrix.rocm == 6
        run: 'cargo xtask test --rocm 6 --windows dlls:: loader::'

  # This job has never run. It has no GPU, so it shows that AMD's SDK and Visual Studio build programs which start.
  windows:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-2022, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    env:
      GGML_HIP_ARCHS: gfx1103
      GGML_HIP_KERNELS: lean
      HIP_SDK: https://download.amd.com/developer/eula/rocm-hub/AMD-Software-PRO-Edition-26.Q1-Win11-For-HIP.exe
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - name: Install AMD's HIP SDK
        shell: pwsh
        timeout-minutes: 20
        run: |
          curl.exe --fail --location --output $env:RUNNER_TEMP\sdk.exe $env:HIP_SDK
          $installer = Start-Process $env:RUNNER_TEMP\sdk.exe -ArgumentList '-install' -PassThru
          $installer.WaitForExit()
          exit $installer.ExitCode
      - run: cargo xtask vendor
      - run: cargo run --locked --features runtime-loading --example matmul
      - run: cargo run --locked --features runtime-loading,shared --example matmul
      - name: Bundle an app on whisper-rs, which Visual Studio's generator builds
        run: cargo run --locked -p cargo-ggml-hip -- bundle -p ggml-hip-whisper --example transcribe
      - name: Build one on llama-cpp-2, with Ninja
        run: cargo build --locked -p ggml-hip-llama --example chat
        env:
          CMAKE_GENERATOR: Ninja
