package session

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/pgcatalog"
	"aurora-sql/internal/value/datetime"
)

// parameter describes one setting.
type parameter struct {
	name, initial, description string
	// apply checks a value, acts on it, and returns it as SHOW will give it. It is nil if the
	// setting cannot be changed.
	apply func(s *settings, value string) (string, error)

	reported bool // the client is told of every change
	isReal   bool
	unit     string   // in which pg_settings has it
	choices  []string // of an enumeration
}

func free(name, initial, description string, apply func(*settings, string) (string, error)) parameter {
	return parameter{name: name, initial: initial, description: description, apply: apply}
}

func preset(name, value, description string) parameter { return free(name, value, description, nil) }

func (p parameter) report() parameter { p.reported = true; return p }

// single is a setting that has one supported value, which any list of the given words also spells.
func single(name, value, description string, words ...string) parameter {
	words = append(words, strings.ToLower(value))
	return free(name, value, description, func(_ *settings, given string) (string, error) {
		if on, err := parseBool(given); err == nil && onOff(on) == value {
			return value, nil
		}
		for word := range strings.SplitSeq(strings.ToLower(given), ",") {
			if !slices.Contains(words, strings.TrimSpace(word)) {
				return "", errUnsupportedValue.WithHint("The only supported value is %s.", cmp.Or(value, "the empty string"))
			}
		}
		return value, nil
	})
}

// moot is a switch for something that the server does not have, so that both values hold.
func moot(name, initial, description string) parameter {
	return free(name, initial, description, func(_ *settings, value string) (string, error) {
		on, err := parseBool(value)
		return onOff(on), err
	})
}

func enumeration(name, initial, description string, choices []string, apply func(*settings, string)) parameter {
	p := free(name, initial, description, func(s *settings, value string) (string, error) {
		shown, err := oneOf(value, choices...)
		apply(s, shown)
		return shown, err
	})
	p.choices = choices
	return p
}

func timeout(name, description string, field func(*settings) *time.Duration) parameter {
	p := free(name, "0", description, func(s *settings, value string) (_ string, err error) {
		*field(s), err = parseTimeout(value)
		return formatTimeout(*field(s)), err
	})
	p.unit = "ms"
	return p
}

func locale(name, description string) parameter {
	return single(name, pgcatalog.Locale, description, "c", "posix", "c.utf8")
}

var messageLevels = []string{"debug5", "debug4", "debug3", "debug2", "debug1", "debug", "log", "notice", "warning", "error"}

var parameters = slices.SortedFunc(slices.Values(slices.Concat(generalParameters, styleParameters, tuningParameters())),
	func(a, b parameter) int { return cmp.Compare(strings.ToLower(a.name), strings.ToLower(b.name)) })

var generalParameters = []parameter{
	free("application_name", "", "The name under which the session is listed.",
		func(_ *settings, value string) (string, error) { return value, nil }).report(),
	single("array_nulls", "on", "Whether NULL in the text of an array is a null."),
	free("aurora.fetch_timeout", "off", "How long a fetch waits before it returns a short batch.", applyFetchTimeout),
	enumeration("aurora.streams", "continuous", "How a SELECT without a closing clause reads streams.", []string{"continuous", "history"},
		func(s *settings, value string) { s.history = value == "history" }),
	moot("check_function_bodies", "on", "Whether the bodies of functions are checked when they are created."),
	free("client_encoding", "UTF8", "The client's character set.", applyEncoding).report(),
	enumeration("client_min_messages", "notice", "The least severe messages that the client is sent.", messageLevels,
		func(s *settings, value string) {
			s.showsWarnings, s.showsNotices = value != "error", value != "error" && value != "warning"
		}),
	single("default_table_access_method", "heap", "How new tables are stored."),
	single("default_tablespace", "", "Where new relations are stored.", "pg_default"),
	moot("default_transaction_deferrable", "off", "Whether a serializable transaction waits for a safe snapshot."),
	free("default_transaction_isolation", readCommitted, "The isolation level of new transactions.",
		func(s *settings, value string) (_ string, err error) {
			s.defaultMode.isolation, err = parseIsolation(value)
			return s.defaultMode.isolation, err
		}),
	free("default_transaction_read_only", "off", "Whether new transactions are read-only.",
		func(s *settings, value string) (_ string, err error) {
			s.defaultMode.readOnly, err = parseBool(value)
			return onOff(s.defaultMode.readOnly), err
		}).report(),
	moot("escape_string_warning", "on", "Whether a backslash that escapes in a plain string draws a warning."),
	timeout("idle_in_transaction_session_timeout", "How long a session may be idle in a transaction.",
		func(s *settings) *time.Duration { return &s.idleInTransactionTimeout }),
	timeout("idle_session_timeout", "How long a session may be idle outside a transaction.",
		func(s *settings) *time.Duration { return &s.idleTimeout }),
	preset("in_hot_standby", "off", "Whether the server is a standby.").report(),
	preset("integer_datetimes", "on", "Whether times are integers in the binary format.").report(),
	preset(isSuperuser, "on", "Whether the current role is a superuser.").report(),
	preset("lc_collate", pgcatalog.Locale, "The locale that orders text."),
	preset("lc_ctype", pgcatalog.Locale, "The locale that classifies characters."),
	locale("lc_messages", "The locale of messages."),
	locale("lc_monetary", "The locale in which money is formatted."),
	locale("lc_numeric", "The locale in which numbers are formatted."),
	locale("lc_time", "The locale in which dates are formatted."),
	timeout("lock_timeout", "How long DDL may wait for other DDL.", func(s *settings) *time.Duration { return &s.lockTimeout }),
	preset(maxConnections, "0", "The most sessions that the server takes."),
	preset("max_function_args", "100", "The most arguments of a function."),
	preset("max_identifier_length", "63", "The most bytes in a name."),
	preset("max_index_keys", "32", "The most columns of a key that clients need allow for."),
	single("password_encryption", "scram-sha-256", "How passwords are stored."),
	preset(roleSetting, noRole, "The role that SET ROLE has chosen."),
	moot("row_security", "on", "Whether policies on rows apply."),
	free("search_path", `"$user", public`, "The schemas in which a name without one is looked up.", applySearchPath),
	preset("server_encoding", "UTF8", "The server's character set.").report(),
	preset("server_version", serverVersion, "The version of PostgreSQL that the server answers as.").report(),
	preset("server_version_num", serverVersionNum, "The same, as a number."),
	preset(sessionAuthorization, access.FounderName, "The session's user.").report(),
	single("standard_conforming_strings", "on", "Whether a backslash in a plain string is an ordinary character.").report(),
	timeout("statement_timeout", "How long a statement may run.", func(s *settings) *time.Duration { return &s.statementTimeout }),
	moot("synchronize_seqscans", "on", "Whether a scan may start where another has got to."),
	free("synchronous_commit", "on", "Whether a commit waits for the disk.", applySynchronous),
	free("TimeZone", "UTC", "The zone in which times are shown and read.", func(s *settings, value string) (_ string, err error) {
		if s.zone, err = datetime.LoadZone(value); err != nil {
			return "", errInvalidValue
		}
		return s.zone.Name(), nil
	}).report(),
	preset(transactionDeferrable, "off", "Whether this transaction has waited for a safe snapshot."),
	free(transactionIsolation, readCommitted, "The isolation level of this transaction.", ofTransaction),
	free(transactionReadOnly, "off", "Whether this transaction is read-only.", ofTransaction),
	single("session_replication_role", "origin", "Which triggers fire."),
	single("timezone_abbreviations", "Default", "The set of abbreviations that input may have."),
	single("default_with_oids", "off", "Whether new tables have a column of OIDs."),
	single("transform_null_equals", "off", "Whether = NULL means IS NULL."),
	single("xmloption", "content", "How XML is parsed."),
}

// ofTransaction is reached only where there is no transaction: at login, or in ALTER ROLE.
func ofTransaction(*settings, string) (string, error) {
	return "", errUnsupportedValue.WithHint("Set default_transaction_isolation or default_transaction_read_only.")
}

// isListed is false of those that PostgreSQL keeps out of SHOW ALL and pg_settings.
func (p *parameter) isListed() bool {
	return p.name != roleSetting && p.name != sessionAuthorization && p.name != isSuperuser
}

func (p *parameter) typeName() string {
	_, notNumber := strconv.Atoi(p.initial)
	switch {
	case p.choices != nil:
		return "enum"
	case p.isReal:
		return "real"
	case notNumber == nil || p.unit != "":
		return "integer"
	case (p.initial == "on" || p.initial == "off") && p.name != "aurora.fetch_timeout":
		return "bool"
	}
	return "string"
}

func (s introspection) Settings() (list []pgcatalog.Setting) {
	for _, p := range parameters {
		value, _ := s.setting(p.name)
		setting := pgcatalog.Setting{
			Name: p.name, Description: p.description, Type: p.typeName(), Choices: p.choices, Fixed: p.apply == nil,
			Value: value, Initial: p.initial, Reset: s.defaults.get(p.name),
		}
		if setting.Fixed {
			setting.Initial, setting.Reset = value, value
		}
		if setting.Unit = p.unit; p.unit != "" {
			setting.Value, setting.Initial, setting.Reset = p.inUnits(setting.Value), p.inUnits(setting.Initial), p.inUnits(setting.Reset)
		}
		if p.isListed() {
			list = append(list, setting)
		}
	}
	return list
}

// inUnits takes a value that apply has given, and so has checked.
func (p *parameter) inUnits(shown string) string {
	if p.unit == "ms" {
		timeout, _ := parseTimeout(shown)
		return strconv.FormatInt(timeout.Milliseconds(), 10)
	}
	n, _ := parseQuantity(shown, p.unit, 0, math.MaxInt32)
	return strconv.FormatInt(n, 10)
}
