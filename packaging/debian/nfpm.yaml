# The Debian package. packaging/release sets the variables.
name: aurora-sql
version: ${VERSION}
arch: ${ARCH}
maintainer: ${MAINTAINER}
section: database
priority: optional
description: |
  streaming SQL server that speaks the PostgreSQL protocol
  Rows are written to streams with INSERT or COPY, and a SELECT on a stream
  keeps sending results, through psql or an ordinary driver. Materialized
  views are right at every commit.

depends:
  - ${LIBRARIES}
  - adduser
recommends:
  # The binary has a time zone database of its own, but prefers the system's, which gets updates.
  - tzdata
  # For the client commands, with sslmode=verify-full.
  - ca-certificates
suggests:
  - postgresql-client

# The data directory is made by postinst and is not listed here, so that dpkg never removes it.
contents:
  - src: ${STAGE}/aurora-sql
    dst: /usr/bin/aurora-sql
    expand: true
  - src: packaging/aurora-sql.service
    dst: /lib/systemd/system/aurora-sql.service
    file_info: { mode: 0644 }
  - src: packaging/environment
    dst: /etc/aurora-sql/environment
    type: config|noreplace
    file_info: { mode: 0600 }
  - src: ${STAGE}/doc
    dst: /usr/share/doc/aurora-sql
    type: tree
    expand: true
  # Systems that leave out documentation still install the file of this name.
  - src: ${STAGE}/THIRD-PARTY-NOTICES
    dst: /usr/share/doc/aurora-sql/copyright
    expand: true

scripts:
  postinstall: packaging/debian/postinst
  preremove: packaging/debian/prerm
  postremove: packaging/debian/postrm
