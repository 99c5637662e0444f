pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0>=2.68)
pkg_check_modules(ADAPTED REQUIRED IMPORTED_TARGET
    librabbitmq>=0.11 libcurl>=7.85 libmariadb json-c>=0.15 openssl>=3.0 libmicrohttpd inih)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(common STATIC ${sources})
target_include_directories(common PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(common PUBLIC PkgConfig::GLIB Threads::Threads PRIVATE PkgConfig::ADAPTED)
