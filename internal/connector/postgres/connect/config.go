package connect

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"maps"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"aurora-sql/internal/connector/driver"
)

// defaults has the keywords that a dsn may have. Every one is given to pgconn, so that no PG* variable can supply it.
var defaults = map[string]string{
	"host": "", "port": "5432", "dbname": "", "user": "", "password": "", "options": "", "application_name": "",
	"connect_timeout": "10", "target_session_attrs": "any", "require_auth": "", "channel_binding": "prefer",
	"sslmode": "prefer", "sslsni": "1", "sslnegotiation": "postgres",
}

// overrides has the other keywords that pgconn would take from the environment or the home directory.
var overrides = map[string]string{
	"passfile": "", "sslcert": "", "sslkey": "", "sslrootcert": "", "sslpassword": "", "sslcertmode": "allow",
	"min_protocol_version": "3.0", "max_protocol_version": "3.0", "timezone": "UTC",
}

// keepAlive finds within a minute that the other end has vanished.
var keepAlive = net.KeepAliveConfig{Enable: true, Idle: 30 * time.Second, Interval: 10 * time.Second, Count: 3}

// maxMessage is more than PostgreSQL can send, and bounds what a length in the protocol can make us allocate.
const maxMessage = 1 << 30

func checkKeywords(settings map[string]string) error {
	for _, keyword := range []string{"sslrootcert", "sslcert", "sslkey", "sslpassword", "passfile", "service", "servicefile"} {
		if _, has := settings[keyword]; has {
			return driver.InvalidOption("dsn", "cannot have %s, because a connector does not read the server's files", keyword).
				WithHint("Use the options password, tls_ca, tls_cert and tls_key.")
		}
	}
	for keyword := range settings {
		if _, known := defaults[keyword]; !known { // it is not quoted, since it may be part of a password
			return driver.InvalidOption("dsn", "has a keyword that is not supported").
				WithHint("The keywords are %s.", strings.Join(slices.Sorted(maps.Keys(defaults)), ", "))
		}
	}
	switch {
	case slices.Contains(strings.Split(settings["host"], ","), ""):
		return driver.InvalidOption("dsn", "must name a host")
	case settings["user"] == "":
		return driver.InvalidOption("dsn", "must name a user")
	}
	return nil
}

func configure(spec *driver.Spec) (*pgconn.Config, error) {
	given, err := parseDSN(spec.Options.Text("dsn"))
	if err == nil {
		err = checkKeywords(given)
	}
	if err != nil {
		return nil, err
	}
	settings := maps.Clone(defaults)
	if spec.Options.Has("tls_ca") {
		settings["sslmode"] = "verify-full"
	}
	maps.Copy(settings, given)
	maps.Copy(settings, overrides)
	settings["password"] = ""
	settings["application_name"] = cmp.Or(given["application_name"], "aurora-sql "+spec.Name)

	os.Unsetenv("PGSERVICE") // no keyword overrides it, and the server has no use for it
	config, err := pgconn.ParseConfig(formatDSN(settings))
	if err != nil {
		_, cause, _ := strings.Cut(err.Error(), "`: ") // after pgconn's quotation of all the settings
		return nil, driver.InvalidOption("dsn", "is not valid: %s", cause)
	}
	config.Password = cmp.Or(spec.Options.Text("password"), given["password"])
	config.DialFunc = (&net.Dialer{KeepAliveConfig: keepAlive}).DialContext
	config.MaxProtocolMessageBodyLen = maxMessage
	config.RuntimeParams["client_encoding"] = "UTF8"
	maps.DeleteFunc(config.RuntimeParams, func(_, value string) bool { return value == "" })
	return config, secure(config, settings["sslmode"], spec.Options)
}

// secure gives the certificates in the options to each attempt that pgconn will make with TLS.
func secure(config *pgconn.Config, mode string, options driver.Options) error {
	ours, err := options.TLS(mode != "disable")
	if ours == nil {
		return err
	}
	if ours.RootCAs != nil && (mode == "allow" || mode == "prefer") {
		return driver.InvalidOption("tls_ca", "does not apply with sslmode=%s, which checks no certificate", mode)
	}
	attempts := []*tls.Config{config.TLSConfig}
	for _, fallback := range config.Fallbacks {
		attempts = append(attempts, fallback.TLSConfig)
	}
	for _, attempt := range attempts {
		if attempt == nil {
			continue
		}
		attempt.MinVersion, attempt.RootCAs, attempt.Certificates = ours.MinVersion, ours.RootCAs, ours.Certificates
		if mode == "require" && ours.RootCAs != nil { // as in libpq, this is then verify-ca
			attempt.VerifyConnection = signedBy(ours.RootCAs)
		}
	}
	return nil
}

// signedBy checks who has signed the other end's certificate, but not whose it is.
func signedBy(roots *x509.CertPool) func(tls.ConnectionState) error {
	return func(state tls.ConnectionState) error {
		if len(state.PeerCertificates) == 0 {
			return errors.New("the server has no certificate")
		}
		intermediates := x509.NewCertPool()
		for _, certificate := range state.PeerCertificates[1:] {
			intermediates.AddCert(certificate)
		}
		_, err := state.PeerCertificates[0].Verify(x509.VerifyOptions{Roots: roots, Intermediates: intermediates})
		return err
	}
}
