# install_licences(DESTINATION [install() options]): those of the libraries whose code is in Tenace's own files.
function(install_licences destination)
  set(packages libboost1.81-dev libcli11-dev libfmt-dev libinih-dev libraft-dev liburing-dev nlohmann-json3-dev)
  if(TENACE_LIBRARIES)
    list(APPEND packages libbsd-dev libcjose-dev libedit-dev libev-dev libicu-dev libisal2 libjansson-dev libmd-dev
                         libncurses-dev libsodium-dev libssl-dev zlib1g-dev)
  endif()
  set(shared ${TENACE_LIBRARIES}/usr/share)
  foreach(package ${packages})
    string(REGEX REPLACE "[0-9.]*-dev$|[0-9]$" "" name ${package})
    # Other systems keep them elsewhere, and their builds are not the release.
    if(TENACE_LIBRARIES OR EXISTS ${shared}/doc/${package}/copyright)
      install(FILES ${shared}/doc/${package}/copyright DESTINATION ${destination} RENAME ${name} ${ARGN})
    endif()
  endforeach()
  # Debian's notices refer to these.
  foreach(text Apache-2.0 GPL-3 LGPL-3)
    install(FILES ${shared}/common-licenses/${text} DESTINATION ${destination} OPTIONAL ${ARGN})
  endforeach()
endfunction()
