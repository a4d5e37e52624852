set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# Parsing the standard library costs more than most of our files do, so files compile in batches.
if(NOT TENACE_SEPARATE)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib64)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
  message(FATAL_ERROR "Tenace needs g++ 12 or later, and this is ${CMAKE_CXX_COMPILER_VERSION}. Name a newer one in CXX.")
endif()
# g++ 12 is the judge of warnings. Another compiler's must not stop a user's build.
add_compile_options(-Wall -Wextra)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.")
  add_compile_options(-Werror)
endif()
add_compile_options(-Wno-missing-field-initializers -ffunction-sections)
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_compile_options(-fsigned-char)  # As on the machines where most tests run.
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # The first misfires on batched files; the rest on std::string and std::optional when g++ 12 optimises.
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-subobject-linkage>
                      -Wno-restrict -Wno-maybe-uninitialized -Wno-stringop-overread)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_BUILD_TYPE STREQUAL Release)
  # A batch is so large that g++ would stop inlining part of the way through it.
  add_compile_options(--param=inline-unit-growth=300 -fno-plt)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    # It would copy each MQMD with "rep movs", which takes several times as long as the C library does.
    add_compile_options(-mmemcpy-strategy=libcall:-1:noalign -mmemset-strategy=libcall:-1:noalign)
  endif()
endif()
add_compile_definitions(TENACE_VERSION="${PROJECT_VERSION}")
add_link_options(-Wl,--gc-sections)

find_program(MOLD mold)
if(MOLD AND NOT CMAKE_CROSSCOMPILING)
  add_link_options(-fuse-ld=mold)
endif()

if(TENACE_SANITIZE)
  add_compile_options(-fsanitize=${TENACE_SANITIZE} -fno-sanitize-recover=all -g1)
  add_link_options(-fsanitize=${TENACE_SANITIZE})
endif()
