// Package connect opens sessions with PostgreSQL for the source and the sink. A session depends on the connector's options
// alone, and never on the environment or the files of this server.
package connect

import (
	"slices"
	"strings"

	"aurora-sql/internal/connector/driver"
)

// Options gives the options that say how to connect, around those of a source or a sink.
func Options(own ...driver.Option) []driver.Option {
	return slices.Concat([]driver.Option{
		{Name: "dsn", Type: driver.Text, Required: true, Redact: redact,
			Doc: "A connection string, as `host=db dbname=shop user=app` or as `postgres://app@db/shop`. It names the host and the user."},
		{Name: "password", Type: driver.Password, Doc: "The user's password. It takes the place of one in `dsn`."},
	}, own, driver.TLSOptions)
}

// Validate checks those options without connecting.
func Validate(spec *driver.Spec) error {
	_, err := configure(spec)
	return err
}

// IsLocal reports whether the dsn names a Unix socket, through which PostgreSQL may take this server's word for who it is.
func IsLocal(options driver.Options) bool {
	settings, _ := parseDSN(options.Text("dsn")) // Validate refuses what does not parse
	return slices.ContainsFunc(strings.Split(settings["host"], ","), isSocket)
}
