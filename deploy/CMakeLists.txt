# What is installed beside the programs, and the two Debian packages.

set(CLINICWIRE_MAINTAINER "Clinicwire project <packages@clinicwire.invalid>"
    CACHE STRING "The maintainer that the packages name")

function(install_extras program component)
    set(page ${CMAKE_CURRENT_BINARY_DIR}/${program}.1.gz)
    add_custom_command(OUTPUT ${page} DEPENDS ${program} manual VERBATIM
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/manual man $<TARGET_FILE:${program}> ${page})
    add_custom_target(${program}-manual ALL DEPENDS ${page})
    install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT ${component})
    install(FILES completion.bash RENAME ${program} COMPONENT ${component}
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
    install(FILES examples/${program}.ini COMPONENT ${component}
        DESTINATION ${CMAKE_INSTALL_DATADIR}/${program})

    # A unit names its program by the prefix, which `cmake --install --prefix` may still change.
    foreach(unit ${ARGN})
        install(CODE "
            set(BINDIR \"\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_BINDIR}\")
            set(DATADIR \"\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_DATADIR}\")
            configure_file(\"${CMAKE_CURRENT_SOURCE_DIR}/systemd/${unit}\"
                \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/lib/systemd/system/${unit}\" @ONLY)"
            COMPONENT ${component})
    endforeach()

    set(PROGRAM ${program})
    string(REPLACE ";" "' '" UNITS "'${ARGN}'")
    string(REPLACE "@." "@*." UNITS "${UNITS}")
    set(scripts ${CMAKE_CURRENT_BINARY_DIR}/${program})
    string(TIMESTAMP DATE "%a, %d %b %Y 00:00:00 +0000" UTC)
    foreach(name postinst prerm postrm changelog)
        configure_file(debian/${name}.in ${scripts}/${name} @ONLY)
    endforeach()
    execute_process(COMMAND gzip -9nf ${scripts}/changelog)
    install(FILES debian/copyright ${scripts}/changelog.gz COMPONENT ${component}
        DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/${program})

    string(TOUPPER CPACK_DEBIAN_${component} prefix)
    set(${prefix}_PACKAGE_NAME ${program} PARENT_SCOPE)
    set(${prefix}_PACKAGE_CONTROL_EXTRA ${scripts}/postinst ${scripts}/prerm ${scripts}/postrm
        PARENT_SCOPE)
endfunction()

# clinicwire-setup, the backup that it schedules, and the checks that guard its broker's data.
function(install_setup)
    set(share ${CMAKE_INSTALL_DATADIR}/clinicwire)
    file(GLOB parts CONFIGURE_DEPENDS lib/setup_*.sh)
    install(PROGRAMS setup backup check-apt-upgrade check-broker-data DESTINATION ${share}
        COMPONENT centre)
    install(FILES debian/apt.conf DESTINATION ${share} COMPONENT centre)
    install(FILES ${parts} lib/say.sh lib/certificates.sh lib/broker.sh lib/broker_data.sh
        DESTINATION ${share}/lib COMPONENT centre)

    set(command ${CMAKE_CURRENT_BINARY_DIR}/clinicwire-setup)
    file(RELATIVE_PATH script /${CMAKE_INSTALL_BINDIR} /${share}/setup)
    file(CREATE_LINK ${script} ${command} SYMBOLIC)
    install(FILES ${command} DESTINATION ${CMAKE_INSTALL_BINDIR} COMPONENT centre)

    add_custom_command(OUTPUT ${command}.1.gz DEPENDS setup manual VERBATIM
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/manual script ${CMAKE_CURRENT_SOURCE_DIR}/setup
            ${command}.1.gz)
    add_custom_target(clinicwire-setup-manual ALL DEPENDS ${command}.1.gz)
    install(FILES ${command}.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT centre)
endfunction()

install_extras(clinicwire-agent agent clinicwire-agent.service)
if(CLINICWIRE_CENTRE)
    install_extras(clinicwire centre clinicwire.service clinicwire@.service
        clinicwire-broker.service clinicwire-backup.service clinicwire-backup.timer)
    install_setup()
    install(DIRECTORY failover kannel monitoring rabbitmq
        DESTINATION ${CMAKE_INSTALL_DATADIR}/clinicwire
        COMPONENT centre PATTERN replication EXCLUDE)
    install(PROGRAMS failover/replication DESTINATION ${CMAKE_INSTALL_DATADIR}/clinicwire/failover
        COMPONENT centre)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT ${CLINICWIRE_MAINTAINER})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "appointment reminders for OpenMRS")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
    GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "adduser, ca-certificates, tzdata")
set(CPACK_DEBIAN_CENTRE_PACKAGE_DEPENDS "${CPACK_DEBIAN_PACKAGE_DEPENDS}, iproute2, openssl")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_AGENT_DESCRIPTION
    "The agent runs beside an OpenMRS server. It notices changes, keeps them on\ndisk, and sends them to the Clinicwire centre.")
set(CPACK_DEBIAN_CENTRE_DESCRIPTION
    "The centre takes appointments from many clinics' agents, and reminds the\npatients by SMS or email. It needs RabbitMQ and MariaDB.")
include(CPack)
