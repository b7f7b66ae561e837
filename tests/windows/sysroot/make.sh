#!/bin/sh
# Usage: make.sh TOOLCHAIN PACKAGE..., in an empty folder.
# Makes `wine`, and `sysroot`: a stand-in for Microsoft's headers and libraries, laid out as cargo-xwin's is.
set -eu
toolchain=$1 here=$(dirname "$0")
shift

# The private ROCm has no xz, so that is among the packages.
PATH=$PATH:$PWD/wine/usr/bin
mkdir libcxx
for package in "$@"; do
    case $package in
        *.deb) dpkg-deb --extract "$package" wine ;;
        *) tar -xf "$package" -C libcxx --strip-components=4 --wildcards '*/system/lib/libcxx/*' ;;
    esac
done
dlls=wine/usr/lib/x86_64-linux-gnu/wine/x86_64-windows
# These steps are for a Wine that no package script has set up, outside /usr.
cp wine/usr/x86_64-w64-mingw32/lib/zlib1.dll $dlls
printf 'Wine builtin DLL\0' | dd of=$dlls/zlib1.dll bs=1 seek=64 conv=notrunc status=none
ln -sf wineserver64 wine/usr/lib/wine/wineserver
ln -s . wine/usr/share/wine/wine
# A new prefix copies and registers every one, and console programs need few.
mv $dlls all && mkdir $dlls
for name in advapi32 apisetschema bcrypt bcryptprimitives combase coml2 concrt140 conhost dbghelp gdi32 imm32 \
    kernel32 kernelbase msvcp140 msvcrt newdev ntdll ole32 oleaut32 reg rpcrt4 rundll32 sechost setupapi shcore shell32 shlwapi \
    services start ucrtbase user32 userenv vcruntime140 version win32u wineboot ws2_32 zlib1; do
    mv all/$name.* $dlls
done

mkdir -p sysroot/crt/lib/x86_64 sysroot/sdk/include sysroot/sdk/lib/um/x86_64 sysroot/sdk/lib/ucrt/x86_64
cp -r "$here/include" sysroot/sdk/include/ucrt
mv libcxx/include sysroot/crt/include
mv sysroot/sdk/include/ucrt/__config_site sysroot/crt/include
mv wine/usr/include/wine/wine/msvcrt sysroot/sdk/include/um
mv wine/usr/include/wine/wine/windows sysroot/sdk/include/shared
# whisper.cpp opens a file by a wide string, as only Microsoft's library can.
sed -i '/HIDE_FROM_ABI explicit basic_ifstream(const wchar_t/a\
explicit basic_ifstream(const wstring & name, ios_base::openmode mode) : basic_ifstream(name.c_str(), mode) {}' \
    sysroot/crt/include/fstream

library() {
    name=$1 && shift
    "$toolchain/bin/lld" -flavor link /lib /machine:x64 "/out:sysroot/crt/lib/x86_64/$name.lib" "$@"
}
for dll in advapi32 bcrypt dbghelp kernel32 msvcp140 ntdll ucrtbase user32 userenv vcruntime140 ws2_32; do
    { echo "LIBRARY $dll.dll" && echo EXPORTS; } > exports.def
    objdump -p $dlls/$dll.dll | awk '/^\[Ordinal\/Name Pointer\]/ { on = 1 } !NF { on = 0 } on && /^\t\[/ { print $NF }' |
        grep -vx atexit >> exports.def
    library "$(echo $dll | sed 's/base$//; s/140$//')" /def:exports.def
done
# CMake, Rust and clang name these, and nothing of them is used.
for name in comdlg32 gdi32 legacy_stdio_definitions oldnames ole32 oleaut32 shell32 uuid winspool; do
    echo '!<arch>' > sysroot/crt/lib/x86_64/$name.lib
done

compile() {
    "$toolchain/bin/clang" --target=x86_64-pc-windows-msvc -fms-runtime-lib=dll -ffunction-sections -w -c \
        -idirafter sysroot/crt/include -idirafter sysroot/sdk/include/ucrt -idirafter sysroot/sdk/include/um \
        -idirafter sysroot/sdk/include/shared "$@"
}
compile "$here/start.c" && library msvcrt start.o
printf '%s\n' '#pragma comment(lib, "msvcp")' '#include <windows.h>' '#undef DeleteFile' > unit.cpp
# One unit takes a quarter of the time that its files would.
for name in algorithm call_once chrono condition_variable error_category exception \
    filesystem/directory_entry filesystem/directory_iterator filesystem/filesystem_clock filesystem/filesystem_error \
    filesystem/operations filesystem/path fstream future hash ios ios.instantiations locale memory mutex \
    new new_handler new_helpers optional ostream random regex shared_mutex stdexcept string \
    support/win32/locale_win32 support/win32/support support/win32/thread_win32 system_error thread typeinfo variant \
    vector verbose_abort; do
    echo "#include \"$name.cpp\""
done >> unit.cpp
compile -std=c++20 -D_LIBCPP_BUILDING_LIBRARY -D_CRT_RAND_S -DNOMINMAX -DWIN32_LEAN_AND_MEAN -Ilibcxx/src \
    unit.cpp libcxx/src/iostream.cpp
library libc++ unit.o iostream.o
rm -r all libcxx exports.def unit.cpp ./*.o
