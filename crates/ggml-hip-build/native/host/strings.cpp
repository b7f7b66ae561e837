// In C++17, libstdc++ leaves its strings' functions to its shared library. From C++20, GCC 16's default, each object
// brings its own. To find one, the linker would take a host's object that ours replaces, such as its registry or
// whisper-rs's own whisper.cpp, since those come before libstdc++. So they are all defined here.
#include <string>

#ifdef __GLIBCXX__
template class std::basic_string<char>;
template class std::basic_string<wchar_t>;
#endif
