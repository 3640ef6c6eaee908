# dsymkit-index, and the layers that only it and `dsymkit-link --update` use.
find_package(ZLIB REQUIRED)
pkg_check_modules(libzstd REQUIRED IMPORTED_TARGET libzstd)

dsymkit_add_layer(elf dsymkit_support LLVMObject ZLIB::ZLIB PkgConfig::libzstd)
dsymkit_add_layer(reindex dsymkit_index dsymkit_macho dsymkit_elf)

add_executable(dsymkit-index tools/IndexFiles.cpp tools/IndexMain.cpp tools/IndexOptions.cpp
  tools/IndexSearch.cpp)
target_link_libraries(dsymkit-index PRIVATE dsymkit_reindex Boost::program_options)
