#pragma once

#include <span>
#include <string_view>

namespace tenace::web {

struct Asset {
  std::string_view name;
  std::string_view content;
};

// The files of console/, and openapi.json. cmake/embed.cmake writes the definition.
std::span<const Asset> embedded_assets();

}  // namespace tenace::web
