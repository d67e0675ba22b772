# What `cmake --install` installs, and the Debian package that `cpack` makes of it.

install(TARGETS spillway-server spillway-tool spillway-bench DESTINATION bin)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md
        DESTINATION share/doc/spillway)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/spillway)
install(FILES spillway.conf DESTINATION share/spillway)
install(FILES spillway.sysusers DESTINATION lib/sysusers.d RENAME spillway.conf)

# The unit names the server by its path, and the prefix is known only while installing.
set(unit ${CMAKE_CURRENT_BINARY_DIR}/spillway.service)
install(CODE "configure_file(\"${CMAKE_CURRENT_SOURCE_DIR}/spillway.service.in\" \"${unit}\" @ONLY)")
install(FILES ${unit} DESTINATION lib/systemd/system)

# For the package alone: dpkg keeps a user's edits, which `cmake --install` would overwrite.
install(FILES spillway.conf DESTINATION /etc/spillway COMPONENT conffile EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Spillway maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "durable Redis-protocol database that outgrows memory")
set(CPACK_PACKAGE_DESCRIPTION "The server, the spillway command for its files and backups, and a benchmark.")
set(CPACK_STRIP_FILES ON)
set(CPACK_COMPONENTS_ALL Unspecified conffile)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "systemd-standalone-sysusers | systemd-sysusers")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS redis-tools)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/debian/)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
