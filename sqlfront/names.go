package sqlfront

import (
	"regexp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// maxNameLength is where PostgreSQL cuts a name short, in bytes.
const maxNameLength = 63

// reservedWords cannot name a table or a column without quotes.
var reservedWords = wordSet(`
	all analyse analyze and any array as asc asymmetric authorization binary both case cast
	check collate collation column concurrently constraint create cross current_catalog
	current_date current_role current_schema current_time current_timestamp current_user
	default deferrable desc distinct do else end except false fetch for foreign freeze from
	full grant group having ilike in initially inner intersect into is isnull join lateral
	leading left like limit localtime localtimestamp natural not notnull null offset on only or
	order outer overlaps placing primary references returning right select session_user similar
	some symmetric system_user table tablesample then to trailing true union unique user using
	variadic verbose when where window with`)

// columnWords can name a table or a column, but not a function or a type.
var columnWords = wordSet(`
	between bigint bit boolean char character coalesce dec decimal exists extract float
	greatest grouping inout int integer interval json_array json_arrayagg json_object
	json_objectagg least national nchar none normalize nullif numeric out overlay position
	precision real row setof smallint substring time timestamp treat trim values varchar
	xmlattributes xmlconcat xmlelement xmlexists xmlforest xmlnamespaces xmlparse xmlpi xmlroot
	xmlserialize xmltable`)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// QuoteIdentifier writes a name so that it reads back the same, in quotes only if it needs them.
func QuoteIdentifier(name string) string {
	bare := name != "" && !isDigit(name[0]) && !reservedWords[name] && !columnWords[name] &&
		strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") == ""
	if bare {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// QuoteAll puts quotes around each name in some of PostgreSQL's SQL that has none, and is no keyword.
func QuoteAll(sql string) string {
	scanned, err := pg.Scan(sql)
	if err != nil {
		return sql
	}
	var text strings.Builder
	done := int32(0)
	for _, t := range scanned.Tokens {
		if word := sql[t.Start:t.End]; t.Token == pg.Token_IDENT && QuoteIdentifier(word) == word {
			text.WriteString(sql[done:t.Start] + `"` + word + `"`)
			done = t.End
		}
	}
	return text.String() + sql[done:]
}

// QuoteWords writes a name that has several parts.
func QuoteWords(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = QuoteIdentifier(word)
	}
	return strings.Join(quoted, ".")
}

// IsReserved reports whether a word cannot name a column without quotes.
func IsReserved(word string) bool { return reservedWords[word] }

// QuoteColumn is QuoteIdentifier for a place where only a column can stand, so that a name such as time needs no quotes.
func QuoteColumn(name string) string {
	if columnWords[name] {
		return name
	}
	return QuoteIdentifier(name)
}

// QuoteLiteral writes a string constant, as PostgreSQL's quote_literal does.
func QuoteLiteral(text string) string {
	quoted := "'" + strings.ReplaceAll(text, "'", "''") + "'"
	if strings.Contains(text, `\`) {
		return "E" + strings.ReplaceAll(quoted, `\`, `\\`)
	}
	return quoted
}

// foldCase lowers ASCII letters only, as PostgreSQL does to a name without quotes.
func foldCase(word string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, word)
}

// unquote strips the quotes from a standard string or a quoted name.
func unquote(quoted string) string {
	quote, body := quoted[:1], quoted[1:len(quoted)-1]
	if !strings.Contains(body, quote) {
		return body
	}
	return strings.ReplaceAll(body, quote+quote, quote)
}

var leadingName = regexp.MustCompile(`^\s*("(?:[^"]|"")+"|[^\s".,][^\s.,]*)\s*`)

// SplitNames reads names with a separator between them, as in a qualified name or a search path.
func SplitNames(text, separator string) (names []string, ok bool) {
	for more := strings.TrimSpace(text) != ""; more; text, more = strings.CutPrefix(text, separator) {
		match := leadingName.FindStringSubmatch(text)
		if match == nil {
			return nil, false
		}
		name := foldCase(match[1])
		if name[0] == '"' {
			name = unquote(match[1])
		}
		names, text = append(names, TruncateName(name, 0)), text[len(match[0]):]
	}
	return names, strings.TrimSpace(text) == ""
}

// QuoteName writes the name of an object, after that of its schema unless that is empty.
func QuoteName(schema, name string) string {
	if schema == "" {
		return QuoteIdentifier(name)
	}
	return QuoteIdentifier(schema) + "." + QuoteIdentifier(name)
}

// Written gives a name as the messages about it quote it: with its schema if it has one, and no quotes of its own.
func Written(name *pg.RangeVar) string {
	if name.Schemaname == "" {
		return name.Relname
	}
	return name.Schemaname + "." + name.Relname
}
