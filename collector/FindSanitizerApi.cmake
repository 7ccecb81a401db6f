# Sets WG_SANITIZER_INCLUDE and WG_SANITIZER_LIBRARY. Looks in WG_SANITIZER_ROOT, then in the
# toolkit, and fetches NVIDIA's package into the build folder if neither has the API.
# WG_LASTING_SANITIZER is the library, or empty if installed files must not name it.
set(WG_SANITIZER_ROOT "" CACHE PATH "Folder with the Sanitizer API's include/ and lib/")
set(fetched ${CMAKE_BINARY_DIR}/sanitizer-api)

macro(wg_look_for_sanitizer)
  file(GLOB roots ${fetched}/nvidia/*)
  list(PREPEND roots ${WG_SANITIZER_ROOT} ${WG_TOOLKIT_ROOT}/compute-sanitizer)
  find_path(WG_SANITIZER_INCLUDE sanitizer_patching.h HINTS ${roots}
            PATH_SUFFIXES include compute-sanitizer/include)
  find_library(WG_SANITIZER_LIBRARY sanitizer-public HINTS ${roots}
               PATH_SUFFIXES lib compute-sanitizer)
endmacro()

wg_look_for_sanitizer()
if(NOT WG_SANITIZER_INCLUDE)
  set(version ${CUDAToolkit_VERSION_MAJOR}.${CUDAToolkit_VERSION_MINOR})
  message(STATUS "The toolkit lacks the Sanitizer API: fetching version ${version}")
  execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/fetch-sanitizer-api ${version} ${fetched})
  wg_look_for_sanitizer()
endif()
if(NOT WG_SANITIZER_INCLUDE)
  message(FATAL_ERROR "No Sanitizer API found. Install the toolkit's compute-sanitizer, or set "
                      "WG_SANITIZER_ROOT, or build only the reports with -DWG_CUDA=OFF.")
endif()

# The build folder may be gone later, or another user's. So only its own warpgauge finds what lies
# there, through a link that is not installed.
set(WG_LASTING_SANITIZER ${WG_SANITIZER_LIBRARY})
cmake_path(IS_PREFIX CMAKE_BINARY_DIR ${WG_SANITIZER_LIBRARY} NORMALIZE is_fetched)
if(is_fetched)
  set(WG_LASTING_SANITIZER "")
  cmake_path(GET WG_SANITIZER_LIBRARY PARENT_PATH folder)
  file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/lib)
  file(CREATE_LINK ${folder} ${CMAKE_BINARY_DIR}/lib/warpgauge-sanitizer-api SYMBOLIC)
endif()
