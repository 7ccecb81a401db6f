# `cpack` in the build folder makes a .deb, which declares the libraries that it needs, and a
# tarball, which carries them. Neither holds any of NVIDIA's.
add_custom_command(
  OUTPUT warpgauge.1
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:warpgauge> -DVERSION=${PROJECT_VERSION}
          -DOUTPUT=warpgauge.1 -P ${CMAKE_CURRENT_SOURCE_DIR}/Manual.cmake
  DEPENDS warpgauge warpgauge.1.in Manual.cmake
  VERBATIM)
add_custom_target(manual ALL DEPENDS warpgauge.1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/warpgauge.1 DESTINATION share/man/man1 OPTIONAL)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME warpgauge)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/warpgauge RENAME copyright)
install(FILES ${PROJECT_SOURCE_DIR}/CHANGELOG.md DESTINATION share/doc/warpgauge)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION share/doc/warpgauge)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_VENDOR "the warpgauge authors")
set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR})
set(CPACK_PACKAGE_FILE_NAME warpgauge-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION
    "Finds the memory accesses of an unmodified CUDA program that are not coalesced,
and says what each cure would save. Recording needs the NVIDIA driver and the
CUDA Toolkit, however they were installed. Reading a profile needs neither.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)

set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/BundleLibraries.cmake)
set(CPACK_WG_BUNDLE ${PROJECT_SOURCE_DIR}/scripts/bundle --build ${PROJECT_BINARY_DIR})
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
