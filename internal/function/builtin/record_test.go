package builtin_test

import (
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/types"
)

var (
	referenceDSN = flag.String("reference", "", "record the answers of the PostgreSQL 15 at this `DSN`")
	sampleRows   = flag.Int("rows", 5, "how many rows to record for each argument of each overload")
)

// foreignType is recorded where PostgreSQL's choice depends on a type that does not exist here.
const foreignType = "-"

var documents = []string{
	"null", "true", "1", "1.00", "-2.5", "40000", `"a"`, `"q\"\n"`, "[]", "{}", "[1]", `["a", null, [1.0, 2]]`, `[0, {"a": 1, "b": null}]`,
	`{"a": 1}`, `{"a": 1.0, "b": null}`, `{"b": "x", "a": [1, {"b": 2}]}`, `{"a": {"b": [10, 20]}, "": []}`,
}

// samples has the values that arguments are drawn from, by type or by name and position.
var samples = map[string][]string{
	"bool": {"t", "f"},
	"int2": {"0", "1", "-1", "2", "7", "-15", "200", "32767", "-32768"},
	"int4": {"0", "1", "-1", "2", "3", "-2", "7", "33", "123", "65536", "2147483647", "-2147483648"},
	"int8": {"0", "1", "-1", "3", "-7", "123", "4294967295", "4294967296", "3037000500", "9223372036854775807", "-9223372036854775808"},

	"float4":  {"0", "-0", "1", "-2.5", "0.1", "3.5", "32767.5", "3e38", "1e-40", "NaN", "Infinity"},
	"float8":  {"0", "-0", "1", "-1", "2", "0.5", "-2.5", "0.1", "1000", "2147483647.5", "1e308", "1e-300", "NaN", "Infinity", "-Infinity"},
	"numeric": {"0", "1", "-1", "2.50", "-2.5", "0.908", "12", "99.995", "1234.567", "12345678901234567890.5", "NaN", "Infinity"},
	"text":    {"", "a", "b", "/", "ab", "abcabc", "a/b//c", "  a b ", "päy", "ä", "@AZ[`az{ New yORK", "it's \\ \"x\"", "select", "日本語ä"},
	"varchar": {"", "ab  ", "päy"},

	"date":        {"2026-03-01", "1999-12-31", "infinity"},
	"timestamp":   {"2026-03-01 10:00:00.5", "1999-12-31", "-infinity"},
	"timestamptz": {"2026-03-01 10:00+05:30", "2026-03-01 04:30Z", "epoch"},
	"interval":    {"1 day", "24 hours", "1 month", "-5 seconds"},
	"time":        {"00:00", "24:00", "10:30:15.25", "23:59:59.999999"},

	"inet": {
		"192.168.1.5", "192.168.1.5/24", "192.168.1.0/24", "10.1.2.3/8", "10/8", "0.0.0.0/0", "255.255.255.255", "128.1.0.1/15",
		"::1", "::/0", "2001:db8::1/32", "2001:db8:0:0:1::ff/80", "::ffff:1.2.3.4/120", "::1.2.3.4", "ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff",
	},
	"cidr": {
		"10", "10.1", "128", "192.168.1", "224", "0/0", "0x0A8", "1.2.3.4", "::/0", "::1", "2001:db8::/32", "2001:db8::/64", "1:0:0:1::/65", "8000::/1",
		"::ffff:1.2.3.0/120",
	},

	"bpchar": {"", " ", "ab", "ab  ", "ab\t", "päy "},
	"bytea":  {"", "a", "ab", `\x00`, `\x61625c00ff`, `\x6162616263`, `a%`, `%b_`, `\xc3a4`, `\x80`},
	"uuid":   {"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "{A0EEBC999C0B4EF8BB6D6BB9BD380A11}", "00000000-0000-0000-0000-00000000000f"},
	"json":   append(documents, `{"a": "\u0000"}`, ` {"a":{"b":1}, "a" : {"c": 2}} `, `{"\u0061": "\u00e4\/", "": 1e2}`),
	"jsonb":  documents,
	"_text":  {"{}", "{a}", "{b}", "{a,b}", "{a,0}", "{a,b,-1}", "{0}", "{-1}", "{1,a}", "{9}", "{-9}", "{a,NULL}", "{x,y}", `{""}`},

	"key":       {"a", "a", "b", "", "x", "0"},
	"treatment": {"use_json_null", "delete_key", "return_target", "raise_exception", "x"},
	"coding":    {"hex", "BASE64", "escape", "x"},
	"coded":     {"", "61 62", "6", "YWI=", "YQ==YQ==", "Y Q\n==", "=", "YWJ", `a\\\001`, `\9`, "ä"},
	"utf8":      {"UTF8"},
	"charset":   {"UTF8", "latin1", "win-1252"},
	"count":     {"0", "1", "1", "2", "2", "3", "5", "9", "-1", "-2"},
	"spelling":  {"1", " 42 ", "-7", "4x", "", "2.5", "1e3", "40000", "t", "off", "NaN", "ab  ", "päy"},
	"like":      {"%", "a%", "%c", "%b%", "_", "a_c%", "%_b_", "p_y", "A%C", `a\%`, `a\`, "%a%b%c", "%_%_", "", "%Ä_", "%b_a%", "abcabc"},
	"escape":    {"", "#", `\`, "ab"},
	"similar":   {"%b%", "(a|x)%", "a.c%", "[a-c]+", `%#"b_#"%`, `a*#"%#"c`, "p_y", "a{1,2}b"},
	"flags":     {"", "i", "n", "x", "g", "gi", "q", "z"},
	"template":  {"", "X", `<\1>`, `\2\1`, `\&\&`, `\\`, `\q\`},
	"subject":   {"", "abcabc", "a1b22 c333", "ab\ncd", "id=42&k=v", "Päy Ä9", "aaa", "a.c {x}"},
	"regexp": {
		"", "b*", "a|ab|abc", `\d+`, `(a)(b)?`, "^a", "c$", "^.", "b.c", `\w+`, `\s`, `[^a-c]+`, `[[:alpha:]]+`, `[\d\W]`, "a+?",
		`(&|^)k=([^&]*)`, `=(.*?)(&|$)`, "(?i)ä", "a{2}", "a{1,}", "{x", `[]a]`, `[a-]`, `\.`, `\u00e4`, `\Aa`, "a b", "***=a.c",
		"(", "a)", "[a", "*a", "a**", `\q`, "[c-a]", "a{3,1}", "[[:foo:]]", "(x)?a", `^(.*?)(\d+)(.*)\Z`,
		`(.)\1`, `(\w+).*\1`, `(a)\2`, `a(?=b)`, `(?<!a)\w`, `(?<=\d)\d+`, `\m\w`, `\w\M`, `\y`, `.*?\d+`, `(a|ab)(c|bc)?`, `(\w\w?)+`, `(a*)*`,
	},
	"picture": {
		"9999", "FM9,999.00", "0000.99", "FM990.099", "FM9.99", "9G999D99", "S9999.9", "9999S", "9999MI", "SG99", "9999PR", "FM9999PR",
		"PL999", "$9,999.99", `"n="999%`, ".99", "L99", "9.9.9", "99999999999999999999.999",
		"FM999th", "FM999.", "9.99EEEE", `"a\"b"9`, "9.9V9",
	},
	"amount":  {"1,234.5", "-12", "12-", "<12>", " 12.345", "$1,200.00", "12th", "", "x"},
	"degrees": {"0", "30", "45", "60", "90", "-135", "180", "720", "0.5", "-1", "17.3", "NaN", "Infinity"},
	"name":    {"a.B", ` "x ""y" . z`, "a.", "a(b)", `""`, "1a", "ä$1"},
	"unicode": {`d\0061t\+000061`, `\u00e4\U0001F600`, `\d83d\de00`, `\d83d`, `\\`, `\12`, `\0000`, "a\u0308", "ä\ufb01"},
	"form":    {"NFC", "nfd", "NFKC", "NFKD", "x"},
	"format":  {"%s", "%s and %s", "%I.%L", "%2$s %1$s %s", "%5s|%-5s|", "%*s", "%-*2$L|", "100%%", "%", "%d", "%0$s", "%1$7I", "%*1s"},
}

// roles names the samples for the arguments that need something other than those of their type.
var roles = map[string][]string{
	"~~": {"", "like"}, "!~~": {"", "like"}, "~~*": {"", "like"}, "!~~*": {"", "like"}, "like_escape": {"like", "escape"},
	"~": {"subject", "regexp"}, "!~": {"subject", "regexp"}, "~*": {"subject", "regexp"}, "!~*": {"subject", "regexp"},
	"substring text text": {"subject", "regexp"}, "substring text text text": {"", "similar", "escape"},
	"regexp_like":                        {"subject", "regexp", "flags"},
	"regexp_count":                       {"subject", "regexp", "count", "flags"},
	"regexp_substr":                      {"subject", "regexp", "count", "count", "flags", "count"},
	"regexp_instr":                       {"subject", "regexp", "count", "count", "count", "flags", "count"},
	"regexp_replace":                     {"subject", "regexp", "template", "count", "count", "flags"},
	"regexp_replace text text text text": {"subject", "regexp", "template", "flags"},

	"regexp_match": {"subject", "regexp", "flags"}, "regexp_split_to_array": {"subject", "regexp", "flags"},
	"to_number": {"amount", "picture"}, "parse_ident": {"name"}, "string_to_array": {"", "", ""},
	"unistr": {"unicode"}, "normalize": {"unicode", "form"}, "is_normalized": {"unicode", "form"},
	"sind": {"degrees"}, "cosd": {"degrees"}, "tand": {"degrees"}, "cotd": {"degrees"}, "asind": {"degrees"}, "acosd": {"degrees"},

	"format": {"format"}, "repeat": {"", "count"}, "lpad": {"", "count"}, "rpad": {"", "count"}, "factorial": {"count"},
	"round": {"", "count"}, "trunc": {"", "count"}, "split_part": {"", "", "count"}, "overlay": {"", "", "count", "count"},
	"^ numeric numeric": {"", "count"}, "pow numeric numeric": {"", "count"}, "power numeric numeric": {"", "count"},
	"-> json text": {"", "key"}, "->> json text": {"", "key"}, "-> jsonb text": {"", "key"}, "->> jsonb text": {"", "key"},
	"->": {"", "count"}, "->>": {"", "count"}, "?": {"", "key"}, "- jsonb text": {"", "key"}, "- jsonb int4": {"", "count"},
	"json_extract_path": {"", "key", "key"}, "jsonb_extract_path_text": {"", "key", "key"},
	"#>": {"", ""}, "#>>": {"", ""}, "#-": {"", ""}, "@>": {"", ""}, "jsonb_set": {"", ""}, "jsonb_insert": {"", ""},
	"jsonb_set_lax": {"", "", "", "", "treatment"}, "encode": {"", "coding"}, "decode": {"coded", "coding"},
	"convert_to": {"", "charset"}, "convert_from": {"", "charset"}, "convert": {"", "charset", "utf8"},
	"~~ bytea bytea": {"", ""}, "!~~ bytea bytea": nil, "like_escape bytea bytea": nil,
	"get_byte": {"", "count"}, "get_bit": {"", "count"}, "set_byte": {"", "count"}, "set_bit": {"", "count", "count"},

	"to_char": {"", "picture"}, ":: text": {"spelling"}, "~ int2": nil, "~ int4": nil, "~ int8": nil, "~ inet": nil,
}

// recordable leaves out what PostgreSQL lacks or shows otherwise, and what needs a clock or a session.
func recordable(d builtin.Declaration) bool {
	temporal := func(name string) bool {
		return strings.Contains(name, "timestamp") || name == "date" || name == "interval"
	}
	ordering := slices.Contains([]string{"<", "=", "greatest"}, d.Name) && d.Args[0] == d.Args[len(d.Args)-1]
	ofCatalog := func(name string) bool {
		kind, _ := types.ByName(strings.Trim(name, `"`))
		return kind.Element() >= types.OID
	}
	if slices.ContainsFunc(d.Args, ofCatalog) || strings.HasPrefix(d.Name, "pg_") { // the conformance scripts cover them
		return false
	}
	if d.Result == "anyarray" || slices.Contains(d.Args, "anyarray") || slices.Contains(d.Args, "jsonpath") { // and arrays and JSON paths
		return false
	}
	if d.ReturnsSet || d.Internal || d.Name != strings.ToLower(d.Name) { // and these, and the planner's own
		return false
	}
	return d.Volatility == builtin.Immutable && (ordering || !slices.ContainsFunc(d.Args, temporal) && !temporal(d.Result)) &&
		!slices.Contains([]string{"celsius", "fahrenheit", "pg_typeof", "similar_to_escape", "time_bucket", "at_most_one_row", "extract"}, d.Name)
}

// headings lists the calls to record, each as a name, its arguments and its result.
func headings() (list [][]string) {
	shortNames := map[string]string{}
	for _, kind := range types.All() {
		shortNames[kind.String()] = kind.ShortName()
	}
	for d := range builtin.Declarations() {
		if !recordable(d) {
			continue
		}
		if d.Variadic {
			d.Args = append(d.Args, d.Args[len(d.Args)-1])
		}
		var variants [][]string
		for _, standIn := range []string{"text", "bool", "int2"} {
			shortNames["any"], shortNames["anyelement"] = standIn, standIn
			heading := []string{d.Name}
			for _, arg := range d.Args {
				heading = append(heading, shortNames[arg])
			}
			variants = append(variants, append(heading, shortNames[d.Result]))
		}
		list = append(list, slices.CompactFunc(variants, slices.Equal)...)
	}
	targets := slices.Sorted(maps.Keys(modifiedTypes))
	for _, kind := range allKinds[1:] {
		targets = append(targets, kind.ShortName())
	}
	for _, from := range allKinds[1:] {
		for i, to := range namedTypes(targets) {
			if builtin.CanCast(from.Type(), to, builtin.Explicit) {
				list = append(list, []string{"::", from.ShortName(), targets[i]})
			}
		}
	}
	for _, to := range strings.Fields("bool int2 int8 float4 float8 numeric text json") {
		list = append(list, []string{"::", "jsonb", to})
	}
	return append(list, []string{"::", "json", "jsonb"}, []string{"::", "bpchar", "text"})
}

func spell(name string, args []string) string {
	switch {
	case name == "position" || name == "normalize":
		name = `"` + name + `"`
	case isOperator(name) && len(args) == 1:
		return name + " " + args[0]
	case isOperator(name):
		return args[0] + " " + name + " " + args[1]
	}
	return name + "(" + strings.Join(args, ", ") + ")"
}

type recorder struct {
	*testing.T
	conn *pgconn.PgConn
}

// ask gives the type and value of an expression, or else its SQLSTATE and message.
func (r recorder) ask(expression string) (kind, answer string) {
	result := r.conn.ExecParams(r.Context(), "SELECT "+expression, nil, nil, nil, nil).Read()
	if fault, ok := errors.AsType[*pgconn.PgError](result.Err); ok {
		return fault.Code, fault.Code + " " + strconv.Quote(fault.Message)
	} else if result.Err != nil {
		r.Fatal(result.Err)
	}
	kind, answer = foreignType, "NULL"
	if known, ok := types.ByOID(result.FieldDescriptions[0].DataTypeOID); ok {
		kind = known.ShortName()
	}
	if value := result.Rows[0][0]; value != nil {
		answer = strconv.Quote(string(value))
	}
	return kind, answer
}

func (r recorder) call(heading []string) []string {
	name, args := heading[0], heading[1:len(heading)-1]
	role, ok := roles[name+" "+strings.Join(args, " ")]
	if !ok {
		role = roles[name]
	}
	random := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(strings.Join(heading, " ")))), 0))
	var lines []string
	for range *sampleRows * max(len(args), 1) * (1 + 2*len(role)) / 2 {
		var fields, literals []string
		for i, arg := range args {
			pool := samples[arg]
			if i < len(role) && role[i] != "" {
				pool = samples[role[i]]
			}
			value := pool[random.IntN(len(pool))]
			field, literal := strconv.Quote(value), "$q$"+value+"$q$"
			if random.IntN(20) == 0 {
				field, literal = "NULL", "NULL"
			}
			fields, literals = append(fields, field), append(literals, literal+"::"+arg)
		}
		if name == "::" {
			literals = append(literals, heading[2])
		}
		_, answer := r.ask(spell(name, literals))
		lines = append(lines, "\t"+strings.Join(append(fields, answer), "\t"))
	}
	slices.Sort(lines)
	return append([]string{strings.Join(heading, "\t")}, slices.Compact(lines)...)
}

func (r recorder) overloads(name string, leading ...types.Kind) string {
	null := func(kind types.Kind) string { return "NULL::" + kind.ShortName() }
	var names, args []string
	for _, kind := range leading {
		names, args = append(names, kind.ShortName()), append(args, null(kind))
	}
	fields := []string{name, strings.Join(names, " ")}
	for _, last := range allKinds {
		kind, _ := r.ask(spell(name, append(args, null(last))))
		fields = append(fields, kind)
	}
	return strings.Join(fields, "\t")
}

func (r recorder) write(path string, lines []string) {
	if err := os.WriteFile(path, fmt.Appendln(nil, strings.Join(lines, "\n")), 0o644); err != nil {
		r.Fatal(err)
	}
}

// TestRecord rewrites the files: go test -run Record -reference 'host=… user=…'
func TestRecord(t *testing.T) {
	if *referenceDSN == "" {
		t.Skip("no -reference was given")
	}
	conn, err := pgconn.Connect(t.Context(), *referenceDSN+" timezone=UTC")
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	r := recorder{t, conn}
	var calls, overloads []string
	for _, heading := range headings() {
		calls = append(calls, r.call(heading)...)
	}
	for _, name := range strings.Fields("+ - @ ~ abs round sqrt ln sign floor length lower to_hex quote_literal concat") {
		overloads = append(overloads, r.overloads(name))
	}
	for _, name := range strings.Fields("+ - * / % ^ & << = < || ~~ mod power round log div gcd substring left greatest") {
		for _, first := range allKinds {
			overloads = append(overloads, r.overloads(name, first))
		}
	}
	r.write(callsFile, calls)
	r.write(overloadsFile, overloads)
}
