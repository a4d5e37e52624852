# A script that writes OUTPUT: the definition of embedded_assets(), with the text of each of FILES.
set(rows "")
foreach(path ${FILES})
  get_filename_component(name ${path} NAME)
  file(READ ${path} text)
  string(APPEND rows "    {\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"web/assets.h\"

std::span<const tenace::web::Asset> tenace::web::embedded_assets() {
  static constexpr Asset kAssets[] = {
${rows}  };
  return kAssets;
}
")
