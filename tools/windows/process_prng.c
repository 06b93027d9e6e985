// Wine 8.0 lacks bcryptprimitives.dll, from which Rust takes random numbers. Windows 10 has it.
#include <windows.h>

#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T length) { return RtlGenRandom(data, (ULONG)length); }
