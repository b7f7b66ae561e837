// <windows.h> has declared it all.
