# raft_core.c relies on who frees what in this very release. It is linked in, so that the packages need no
# backport.
find_package(PkgConfig REQUIRED)
pkg_check_modules(RAFT REQUIRED raft=0.22.1)
find_library(RAFT_ARCHIVE libraft.a REQUIRED HINTS ${RAFT_LIBRARY_DIRS})

tenace_layer(replica USES tenace_store ${RAFT_ARCHIVE})
target_sources(tenace_replica PRIVATE raft_core.c)
target_include_directories(tenace_replica SYSTEM PRIVATE ${RAFT_INCLUDE_DIRS})
set_source_files_properties(raft_core.c PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
