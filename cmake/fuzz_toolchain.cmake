# libFuzzer needs clang, which builds nothing else here. g++ is the judge of warnings.
set(CMAKE_C_COMPILER clang-19)
set(CMAKE_CXX_COMPILER clang++-19)
set(CMAKE_CXX_FLAGS "-O1 -w")
