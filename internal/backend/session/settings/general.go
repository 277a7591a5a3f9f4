package settings

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/internal/backend/pgcatalog"
	"aurora-sql/internal/value/charset"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/sqlfront"
)

var messageLevels = []string{"debug5", "debug4", "debug3", "debug2", "debug1", "debug", "log", "notice", "warning", "error"}

var parameters = slices.SortedFunc(slices.Values(slices.Concat(generalParameters, styleParameters, tuningParameters())),
	func(a, b parameter) int { return cmp.Compare(strings.ToLower(a.name), strings.ToLower(b.name)) })

var generalParameters = []parameter{
	variable(ApplicationName, "", "The name under which the session is listed.",
		func(_ *Values, value string) (string, error) { return value, nil }).report(),
	singleValued("array_nulls", "on", "Whether NULL in the text of an array is a null."),
	variable("aurora.fetch_timeout", "off", "How long a fetch waits before it returns a short batch.", applyFetchTimeout),
	enumeration("aurora.streams", "continuous", "How a SELECT without a closing clause reads streams.", []string{"continuous", "history"},
		func(v *Values, value string) { v.History = value == "history" }),
	ignoredSwitch("check_function_bodies", "on", "Whether the bodies of functions are checked when they are created."),
	variable(ClientEncoding, "UTF8", "The client's character set.", applyEncoding).report(),
	enumeration("client_min_messages", "notice", "The least severe messages that the client is sent.", messageLevels,
		func(v *Values, value string) {
			v.ShowsWarnings, v.ShowsNotices = value != "error", value != "error" && value != "warning"
		}),
	deadlockTimeout(),
	enumeration("default_table_access_method", "heap", "Whether CREATE TABLE makes a table or a stream.", []string{"heap", "stream"},
		func(v *Values, value string) { v.TableMethod = value }),
	singleValued("default_tablespace", "", "Where new relations are stored.", "pg_default"),
	ignoredSwitch("default_transaction_deferrable", "off", "Whether a serializable transaction waits for a safe snapshot."),
	variable("default_transaction_isolation", ReadCommitted, "The isolation level of new transactions.",
		func(v *Values, value string) (_ string, err error) {
			v.DefaultMode.Isolation, err = parseIsolation(value)
			return v.DefaultMode.Isolation, err
		}),
	variable("default_transaction_read_only", "off", "Whether new transactions are read-only.",
		func(v *Values, value string) (_ string, err error) {
			v.DefaultMode.ReadOnly, err = parseBool(value)
			return onOff(v.DefaultMode.ReadOnly), err
		}).report(),
	ignoredSwitch("escape_string_warning", "on", "Whether a backslash that escapes in a plain string draws a warning."),
	timeout("idle_in_transaction_session_timeout", "How long a session may be idle in a transaction.",
		func(v *Values) *time.Duration { return &v.IdleInTransactionTimeout }),
	timeout("idle_session_timeout", "How long a session may be idle outside a transaction.",
		func(v *Values) *time.Duration { return &v.IdleTimeout }),
	preset("in_hot_standby", "off", "Whether the server is a standby.").report(),
	preset("integer_datetimes", "on", "Whether times are integers in the binary format.").report(),
	preset(isSuperuser, "on", "Whether the current role is a superuser.").report(),
	preset("lc_collate", pgcatalog.Locale, "The locale that orders text."),
	preset("lc_ctype", pgcatalog.Locale, "The locale that classifies characters."),
	locale("lc_messages", "The locale of messages."),
	locale("lc_monetary", "The locale in which money is formatted."),
	locale("lc_numeric", "The locale in which numbers are formatted."),
	locale("lc_time", "The locale in which dates are formatted."),
	timeout("lock_timeout", "How long a statement may wait for each lock.", func(v *Values) *time.Duration { return &v.LockTimeout }),
	preset(MaxConnections, "0", "The most sessions that the server takes."),
	preset("max_function_args", "100", "The most arguments of a function."),
	preset("max_identifier_length", "63", "The most bytes in a name."),
	preset("max_index_keys", "32", "The most columns of a key that clients need allow for."),
	singleValued("password_encryption", "scram-sha-256", "How passwords are stored."),
	variable("quote_all_identifiers", "off", "Whether names are quoted even where they need not be.", func(v *Values, value string) (_ string, err error) {
		v.QuotesAll, err = parseBool(value)
		return onOff(v.QuotesAll), err
	}),
	preset(roleSetting, noRole, "The role that SET ROLE has chosen."),
	ignoredSwitch("row_security", "on", "Whether policies on rows apply."),
	variable("search_path", `"$user", public`, "The schemas in which a name without one is looked up.", applySearchPath),
	preset("server_encoding", "UTF8", "The server's character set.").report(),
	preset("server_version", ServerVersion, "The version of PostgreSQL that the server answers as.").report(),
	preset("server_version_num", serverVersionNum, "The same, as a number."),
	preset(sessionAuthorization, access.BootstrapSuperuserName, "The session's user.").report(),
	singleValued("standard_conforming_strings", "on", "Whether a backslash in a plain string is an ordinary character.").report(),
	timeout("statement_timeout", "How long a statement may run.", func(v *Values) *time.Duration { return &v.StatementTimeout }),
	ignoredSwitch("synchronize_seqscans", "on", "Whether a scan may start where another has got to."),
	variable("synchronous_commit", "on", "Whether a commit waits for the disk.", applySynchronous),
	variable("TimeZone", "UTC", "The zone in which times are shown and read.", func(v *Values, value string) (_ string, err error) {
		if v.Zone, err = datetime.LoadZone(value); err != nil {
			return "", errInvalidValue
		}
		return v.Zone.Name(), nil
	}).report(),
	preset(transactionDeferrable, "off", "Whether this transaction has waited for a safe snapshot."),
	variable(TransactionIsolation, ReadCommitted, "The isolation level of this transaction.", refuseOutsideTransaction),
	variable(TransactionReadOnly, "off", "Whether this transaction is read-only.", refuseOutsideTransaction),
	singleValued("transaction_timeout", "0", "How long a transaction may last."), // pg_dump 17 sets it, whatever the server
	singleValued("session_replication_role", "origin", "Which triggers fire."),
	singleValued("timezone_abbreviations", "Default", "The set of abbreviations that input may have."),
	singleValued("default_with_oids", "off", "Whether new tables have a column of OIDs."),
	singleValued("transform_null_equals", "off", "Whether = NULL means IS NULL."),
	singleValued("xmloption", "content", "How XML is parsed."),
}

// refuseOutsideTransaction is reached only at login and from ALTER ROLE. In a session, Mode.With sets these parameters.
func refuseOutsideTransaction(*Values, string) (string, error) {
	return "", errUnsupportedValue.WithHint("Set default_transaction_isolation or default_transaction_read_only.")
}

// ClientEncoding names the parameter that has the client's character set.
const ClientEncoding = "client_encoding"

func applyEncoding(_ *Values, value string) (string, error) {
	set, err := charset.Lookup(value)
	if err != nil {
		return "", errUnsupportedValue.WithHint("%s", charset.Hint())
	}
	return set.Name, nil
}

func applySearchPath(v *Values, value string) (string, error) {
	schemas, ok := sqlfront.SplitNames(value, ",")
	if !ok && value != `""` {
		return "", errInvalidValue.WithDetail("List syntax is invalid.")
	}
	v.SearchPath = append(catalog.SearchPath{}, schemas...)
	return value, nil
}

func applySynchronous(v *Values, value string) (string, error) {
	if shown, err := oneOf(value, "local", "remote_write", "remote_apply"); err == nil {
		v.SynchronousCommit = true
		return shown, nil
	}
	var err error
	v.SynchronousCommit, err = parseBool(value)
	return onOff(v.SynchronousCommit), err
}

func applyFetchTimeout(v *Values, value string) (_ string, err error) {
	if strings.EqualFold(value, "off") {
		v.FetchTimeout = -1
		return "off", nil
	}
	v.FetchTimeout, err = parseTimeout(value)
	return formatTimeout(v.FetchTimeout), err
}
