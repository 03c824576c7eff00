# Builds the library with Cargo, as the target `terrane`. A project of your own can use it by `add_subdirectory`.
cmake_minimum_required(VERSION 3.21)
project(terrane LANGUAGES C CXX)

set(TERRANE_LIBRARY "" CACHE FILEPATH "The library, if it has been built already")
add_library(terrane SHARED IMPORTED GLOBAL)
if(NOT TERRANE_LIBRARY)
  set(built ${CMAKE_CURRENT_BINARY_DIR}/cargo)
  set(TERRANE_LIBRARY ${built}/release/${CMAKE_SHARED_LIBRARY_PREFIX}terrane_c${CMAKE_SHARED_LIBRARY_SUFFIX})
  set(byproducts ${TERRANE_LIBRARY} ${TERRANE_LIBRARY}.lib)
  add_custom_target(terrane_cargo
    COMMAND cargo build --locked --release --package terrane-c --target-dir ${built}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    BYPRODUCTS ${byproducts}
    USES_TERMINAL)
  add_dependencies(terrane terrane_cargo)
endif()
set_target_properties(terrane PROPERTIES
  IMPORTED_LOCATION ${TERRANE_LIBRARY}
  IMPORTED_IMPLIB ${TERRANE_LIBRARY}.lib
  IMPORTED_NO_SONAME TRUE
  INTERFACE_INCLUDE_DIRECTORIES ${CMAKE_CURRENT_SOURCE_DIR}/include)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CXX_STANDARD 20)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  enable_testing()

  add_executable(misuse tests/misuse.c)
  target_link_libraries(misuse terrane $<$<BOOL:${UNIX}>:m>)
  add_test(NAME misuse COMMAND misuse)
  set_tests_properties(misuse PROPERTIES ENVIRONMENT TERRANE_OPENCL_LIBRARY=absent)

  add_executable(mesher examples/mesher.cpp)
  target_link_libraries(mesher terrane)
  add_test(NAME mesher COMMAND mesher played)

  find_package(Vulkan)
  if(Vulkan_FOUND AND Vulkan_GLSLANG_VALIDATOR_EXECUTABLE AND CMAKE_SYSTEM_NAME STREQUAL Linux)
    add_custom_command(OUTPUT flight.comp.h DEPENDS examples/flight.comp
      COMMAND Vulkan::glslangValidator -V --quiet --vn SHADER -o flight.comp.h ${PROJECT_SOURCE_DIR}/examples/flight.comp)
    add_executable(flight examples/flight.cpp flight.comp.h)
    target_include_directories(flight PRIVATE ${PROJECT_BINARY_DIR})
    # Zero is the default of every field of Vulkan's structures.
    target_compile_options(flight PRIVATE -Wno-missing-field-initializers)
    target_link_libraries(flight terrane Vulkan::Vulkan)
    add_test(NAME flight COMMAND flight flight.ppm 24 2 cpu)
  endif()
endif()
