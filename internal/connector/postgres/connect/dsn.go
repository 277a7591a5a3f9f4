package connect

import (
	"errors"
	"maps"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"aurora-sql/internal/connector/driver"
)

// A dsn is split here, and not by pgconn, which would mix it with the environment and quote it in errors.

var (
	// pair matches one keyword and its value, which may be quoted.
	pair    = regexp.MustCompile(`(?s)^\s*(\w+)\s*=\s*(?:'((?:[^'\\]|\\.)*)'|((?:[^\s'\\]|\\.)(?:[^\s\\]|\\.)*)|$)`)
	escaped = regexp.MustCompile(`(?s)\\(.)`)
	// urlParts matches the user, the password, the hosts, the database and the parameters.
	urlParts = regexp.MustCompile(`^postgres(?:ql)?://(?:([^:@/]*)(?::([^@/]*))?@)?([^@/?]*)(?:/([^@?]*))?(?:\?(.*))?$`)
	ports    = regexp.MustCompile(`^[0-9,]*$`)

	errMalformed = errors.New("malformed")
)

func isURL(dsn string) bool {
	return strings.HasPrefix(dsn, "postgres://") || strings.HasPrefix(dsn, "postgresql://")
}

func isSocket(host string) bool {
	network, _ := pgconn.NetworkAddress(host, 0)
	return network == "unix"
}

// parseDSN gives the settings in either of libpq's forms of a connection string.
func parseDSN(dsn string) (map[string]string, error) {
	parse := parsePairs
	if dsn = strings.TrimSpace(dsn); isURL(dsn) {
		parse = parseURL
	}
	settings, err := parse(dsn)
	if err != nil || !ports.MatchString(settings["port"]) {
		return nil, driver.InvalidOption("dsn", "is not a connection string").
			WithHint("Write host=db port=5432 dbname=shop user=app, or postgres://app@db:5432/shop. A password with special characters is best given by the option password.")
	}
	return settings, nil
}

func parsePairs(dsn string) (map[string]string, error) {
	settings := map[string]string{}
	for dsn != "" {
		match := pair.FindStringSubmatch(dsn)
		if match == nil || strings.HasPrefix(match[3], "password=") { // the value before it is missing
			return nil, errMalformed
		}
		settings[match[1]], dsn = escaped.ReplaceAllString(match[2]+match[3], "$1"), dsn[len(match[0]):]
	}
	return settings, nil
}

// parseURL cannot use package url, which takes neither a list of hosts nor the path of a socket.
func parseURL(dsn string) (map[string]string, error) {
	match := urlParts.FindStringSubmatch(dsn)
	if match == nil {
		return nil, errMalformed
	}
	var hosts, ports []string
	for address := range strings.SplitSeq(match[3], ",") {
		host, port, err := net.SplitHostPort(address)
		if err != nil {
			host = strings.Trim(address, "[]")
		}
		hosts, ports = append(hosts, host), append(ports, port)
	}
	encoded := map[string]string{"user": match[1], "password": match[2], "host": strings.Join(hosts, ","), "port": strings.Join(ports, ","), "dbname": match[4]}
	for parameter := range strings.FieldsFuncSeq(match[5], func(r rune) bool { return r == '&' }) {
		keyword, value, found := strings.Cut(parameter, "=")
		if !found {
			return nil, errMalformed
		}
		encoded[keyword] = value
	}
	settings := map[string]string{}
	for keyword, text := range encoded {
		value, err := url.PathUnescape(text)
		if err != nil {
			return nil, err
		}
		if value != "" {
			settings[keyword] = value
		}
	}
	return settings, nil
}

// formatDSN is the inverse of parsePairs.
func formatDSN(settings map[string]string) string {
	var pairs []string
	for _, keyword := range slices.Sorted(maps.Keys(settings)) {
		value := settings[keyword]
		if value == "" || strings.ContainsAny(value, " \t\n\r\v\f'\\") {
			value = "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(value) + "'"
		}
		pairs = append(pairs, keyword+"="+value)
	}
	return strings.Join(pairs, " ")
}

// redact hides the password in a dsn. One that would be refused is hidden whole, since its password may be anywhere.
func redact(dsn string) string {
	settings, err := parseDSN(dsn)
	if err != nil || checkKeywords(settings) != nil {
		return driver.Hidden
	}
	if _, has := settings["password"]; !has && !strings.Contains(dsn, "password") {
		return dsn
	}
	settings["password"] = driver.Hidden
	return formatDSN(settings)
}
