cmake_minimum_required(VERSION 3.16)
project(clinicwire VERSION 0.1.0 LANGUAGES C)

option(CLINICWIRE_CENTRE "Build the centre as well as the agent" ON)
option(CLINICWIRE_TESTS "Build the unit tests" OFF)
option(CLINICWIRE_STRICT "Treat warnings as errors" OFF)
option(CLINICWIRE_SANITIZE "Build with ASan and UBSan" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

add_compile_definitions(_GNU_SOURCE CLINICWIRE_VERSION="${PROJECT_VERSION}")
add_compile_options(
    -Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wundef -Wvla -Wwrite-strings
    -fstack-protector-strong -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=
    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")
add_link_options(-Wl,-z,relro,-z,now,--as-needed)
if(CLINICWIRE_STRICT)
    add_compile_options(-Werror)
endif()
if(CLINICWIRE_SANITIZE)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=address,undefined)
else()
    add_compile_options("$<$<NOT:$<CONFIG:Debug>>:-U_FORTIFY_SOURCE;-D_FORTIFY_SOURCE=2>")
endif()

# A unit names its program by the prefix, which `cmake --install --prefix` may still change.
function(install_unit name)
    install(CODE "
        set(BINDIR \"\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_BINDIR}\")
        configure_file(\"${PROJECT_SOURCE_DIR}/deploy/systemd/${name}\"
            \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/lib/systemd/system/${name}\" @ONLY)")
endfunction()

add_subdirectory(common)
add_subdirectory(plugin-agent)
if(CLINICWIRE_CENTRE)
    enable_language(CXX)
    add_subdirectory(processor)
endif()
if(CLINICWIRE_TESTS)
    enable_testing()
    add_subdirectory(tests/unit)
endif()
