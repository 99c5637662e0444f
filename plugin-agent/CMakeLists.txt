pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3>=3.24)

file(GLOB sources CONFIGURE_DEPENDS *.c state/*.c openmrs/*.c)
add_library(agent STATIC ${sources})
embed(agent DISTRIBUTION_FILES openmrs/distributions.ini)
target_link_libraries(agent PUBLIC common PRIVATE PkgConfig::SQLITE)

file(GLOB commands CONFIGURE_DEPENDS cli/*.c)
add_executable(clinicwire-agent ${commands})
target_link_libraries(clinicwire-agent PRIVATE agent)
install(TARGETS clinicwire-agent COMPONENT agent)
