# For scripts/release: programs and libraries that need only the C library. TENACE_TARGET is x86_64 or aarch64, for
# glibc 2.28, or else musl. scripts/install-toolchain provides what this names.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES TENACE_TARGET)
get_filename_component(toolchain ${CMAKE_CURRENT_LIST_DIR}/../build/release/${TENACE_TARGET} ABSOLUTE)
set(CMAKE_SYSTEM_NAME Linux)

if(TENACE_TARGET STREQUAL musl)
  set(CMAKE_SYSTEM_PROCESSOR x86_64)
  set(CMAKE_C_COMPILER ${toolchain}/compiler/bin/zig cc -target x86_64-linux-musl)
  set(CMAKE_CXX_COMPILER ${toolchain}/compiler/bin/zig c++ -target x86_64-linux-musl)
  set(runtime "")
else()
  set(CMAKE_SYSTEM_PROCESSOR ${TENACE_TARGET})
  set(CMAKE_C_COMPILER ${toolchain}/compiler/bin/${TENACE_TARGET}-conda-linux-gnu-gcc)
  set(CMAKE_CXX_COMPILER ${toolchain}/compiler/bin/${TENACE_TARGET}-conda-linux-gnu-g++)
  # Without specs of its own, this compiler would name its folder in every program's run path.
  set(runtime "-static-libstdc++ -static-libgcc -specs=${toolchain}/builtin.specs")
endif()
if(TENACE_TARGET STREQUAL aarch64)
  set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L ${toolchain}/compiler/aarch64-conda-linux-gnu/sysroot
      -E LD_LIBRARY_PATH=${toolchain}/libraries/usr/lib/aarch64-linux-gnu)
endif()

set(TENACE_LIBRARIES ${toolchain}/libraries)
set(CMAKE_LIBRARY_ARCHITECTURE ${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)
set(archives ${TENACE_LIBRARIES}/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
set(CMAKE_FIND_ROOT_PATH ${TENACE_LIBRARIES})
set(CMAKE_LIBRARY_PATH /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(ENV{PKG_CONFIG_LIBDIR} ${archives}/pkgconfig)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${TENACE_LIBRARIES})

foreach(language C CXX)
  set(CMAKE_${language}_STANDARD_INCLUDE_DIRECTORIES
      ${TENACE_LIBRARIES}/usr/include ${TENACE_LIBRARIES}/usr/include/${CMAKE_LIBRARY_ARCHITECTURE})
endforeach()
# What the static libraries need in their turn.
if(TENACE_TARGET STREQUAL musl)
  set(CMAKE_CXX_STANDARD_LIBRARIES "${toolchain}/stand_ins.o")
else()
  set(CMAKE_CXX_STANDARD_LIBRARIES "-L${archives} -ljansson -lcrypto -ltinfo -lbsd -lmd -licudata -ldl -lrt -pthread")
endif()
set(CMAKE_EXE_LINKER_FLAGS_INIT "${runtime} -Wl,--as-needed")
set(CMAKE_SHARED_LINKER_FLAGS_INIT "${runtime} -Wl,-z,defs")
