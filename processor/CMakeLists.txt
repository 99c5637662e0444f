pkg_check_modules(ICU REQUIRED IMPORTED_TARGET icu-i18n icu-uc)
# Debian's libphonenumber comes with no pkg-config file.
find_library(PHONENUMBER phonenumber REQUIRED)
find_library(PROTOBUF protobuf REQUIRED)

file(GLOB embedded RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS
    store/migrations/*.sql rules/text/templates.ini web/files/*)
set(table "#include \"common/base/embedded.h\"\nconst EmbeddedFile EMBEDDED_FILES[] = {\n")
foreach(name ${embedded})
    file(READ ${name} hex HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
    string(APPEND table "    {\"${name}\", \"${escaped}\"},\n")
endforeach()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${embedded})
file(GENERATE OUTPUT embedded.c CONTENT "${table}    {NULL, NULL},\n};\n")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cc)
list(FILTER sources EXCLUDE REGEX "/processor/cli/[^/]*$")
add_library(centre STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/embedded.c)
target_link_libraries(centre PUBLIC common PRIVATE PkgConfig::ICU ${PHONENUMBER} ${PROTOBUF})

file(GLOB commands CONFIGURE_DEPENDS cli/*.c)
add_executable(clinicwire ${commands})
target_link_libraries(clinicwire PRIVATE centre)
install(TARGETS clinicwire COMPONENT centre)
