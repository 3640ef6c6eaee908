# dsymkit-size. The treemap's page is compiled into the program.
set(treemap_page ${CMAKE_CURRENT_LIST_DIR}/Treemap.html)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${treemap_page})
file(READ ${treemap_page} treemap_text)
file(CONFIGURE OUTPUT size/Treemap.inc CONTENT "R\"page(@treemap_text@)page\"\n" @ONLY)

file(GLOB size_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
add_executable(dsymkit-size ${size_sources})
target_include_directories(dsymkit-size PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/size)
target_link_libraries(dsymkit-size PRIVATE dsymkit_macho dsymkit_elf Boost::program_options)
