// What Debian's OpenSSL and inih want of glibc, so that the check on musl can link them. On a musl system
// they are built for it, and need none of this. It is in no release file.

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

FILE* fopen64(const char* path, const char* mode) { return fopen(path, mode); }

long __fdelt_chk(long descriptor) { return descriptor / (8 * (long)sizeof(long)); }

int __vfprintf_chk(FILE* file, int level, const char* format, va_list values) {
  return vfprintf(file, format, values);
}

int __fprintf_chk(FILE* file, int level, const char* format, ...) {
  va_list values;
  va_start(values, format);
  const int length = vfprintf(file, format, values);
  va_end(values);
  return length;
}

int __sprintf_chk(char* text, int level, size_t room, const char* format, ...) {
  va_list values;
  va_start(values, format);
  const int length = vsnprintf(text, room, format, values);
  va_end(values);
  return length;
}

// OpenSSL takes this to mean that it has no asynchronous jobs.
int getcontext(void* context) { return -1; }
int setcontext(const void* context) { abort(); }
void makecontext(void* context, void (*start)(void), int count, ...) { abort(); }
