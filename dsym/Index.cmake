# dsymkit-index and dsymkit-shrink, and the layers that only they and `dsymkit-link --update` use.
dsymkit_find_library(zlib zlib)
dsymkit_find_library(zstd libzstd)

dsymkit_add_layer(elf dsymkit_fs LLVMObject dsymkit_zlib dsymkit_zstd)
dsymkit_add_layer(reindex dsymkit_index dsymkit_macho dsymkit_elf)
dsymkit_add_layer(shrink dsymkit_link dsymkit_reindex)

add_library(dsymkit_index_command STATIC cli/IndexCommand.cpp cli/IndexJob.cpp
  cli/IndexOptions.cpp cli/IndexSearch.cpp)
target_link_libraries(dsymkit_index_command PUBLIC dsymkit_bundle dsymkit_reindex
  Boost::program_options)

add_executable(dsymkit-index cli/IndexMain.cpp)
target_link_libraries(dsymkit-index PRIVATE dsymkit_index_command)

add_executable(dsymkit-shrink cli/ShrinkJob.cpp cli/ShrinkMain.cpp)
target_link_libraries(dsymkit-shrink PRIVATE dsymkit_index_command dsymkit_shrink)
