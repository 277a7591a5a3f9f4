package settings

import (
	"maps"
	"slices"
	"strings"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/codec"
)

// ForRole returns the values with which a role's session starts. Later ones override earlier ones: the
// settings stored for all roles, those stored for this role, and the client's startup parameters.
// A stored setting that has become invalid is skipped with a warning.
func ForRole(policy *access.Policy, role access.RoleID, startup map[string]string, warn func(*sqlerr.Error)) (*Values, error) {
	values := Builtin(policy, role)
	for _, setting := range slices.Concat(policy.Settings(access.Public), policy.Settings(role)) {
		if changed, err := values.assign(setting.Name, setting.Value, policy); err != nil {
			warn(sqlerr.From(err))
		} else {
			values = changed
		}
	}
	return applyStartup(values, startup, policy)
}

// Builtin returns the server's built-in values for a role, ignoring all stored settings.
func Builtin(policy *access.Policy, role access.RoleID) *Values {
	return builtin.as(access.As(role), noRole, policy)
}

// applyStartup applies a client's startup parameters, beginning with the switches in "options".
func applyStartup(result *Values, startup map[string]string, policy *access.Policy) (*Values, error) {
	pairs, err := parseOptions(startup["options"])
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(startup)) {
		if name != "user" && name != "database" && name != "options" {
			pairs = append(pairs, [2]string{name, startup[name]})
		}
	}
	for _, pair := range pairs {
		// As in PostgreSQL, client_encoding does not apply to these. A name that is only for show need not keep a client out.
		if strings.EqualFold(pair[0], ApplicationName) {
			pair[1] = strings.ToValidUTF8(pair[1], "?")
		}
		if err := codec.CheckEncoding([]byte(pair[0] + "=" + pair[1])); err != nil {
			return nil, err
		}
		if result, err = result.assign(pair[0], pair[1], policy); err != nil {
			return nil, err
		}
	}
	return result, nil
}

// parseOptions reads switches of the forms -c name=value and --name=value.
func parseOptions(options string) (pairs [][2]string, err error) {
	// A backslash escapes a space. NUL stands in for it while the words are split, since a startup message cannot contain NUL.
	for _, word := range strings.Fields(strings.NewReplacer(`\\`, `\`, `\ `, "\x00").Replace(options)) {
		if word == "-c" {
			continue
		}
		word = strings.ReplaceAll(word, "\x00", " ")
		name, value, ok := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(word, "-c"), "--"), "=")
		if !ok {
			return nil, sqlerr.New(sqlerr.SyntaxError, "invalid command-line argument for server process: %s", word).
				WithHint("Write -c name=value.")
		}
		pairs = append(pairs, [2]string{strings.ReplaceAll(name, "-", "_"), value})
	}
	return pairs, nil
}
