package differential

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"aurora-sql/internal/base/lists"
)

// kind is the type of a column. Its letter stands for it in templates, and begins the names of columns.
type kind byte

const (
	integer kind = 'i'
	bigint  kind = 'b'
	numeric kind = 'n'
	float   kind = 'f'
	text    kind = 's'
	boolean kind = 'p'
	moment  kind = 't' // the type of event time
	opaque  kind = 'o' // an array, or a number that rounding may change: nothing is computed from it
)

var valueKinds = []kind{integer, text, bigint, numeric, float, boolean}

var typeNames = map[kind]string{integer: "int", bigint: "bigint", numeric: "numeric", float: "float8", text: "text", boolean: "boolean"}

// Few values make for many ties. Floats are multiples of 1/4, so that sums are exact in any order.
var commonValues = map[kind][]string{
	integer: {"1", "2", "3", "0"},
	bigint:  {"1", "2", "3", "-5", "40"},
	numeric: {"1", "2.50", "1.0", "-0.125", "3", "2.5"},
	float:   {"1", "0.25", "-1.5", "2", "100"},
	text:    {"'a'", "'b'", "'ab'", "'B'"},
	boolean: {"true", "false"},
}

var extremeValues = map[kind][]string{
	integer: {"2147483647", "-2147483648", "-1"},
	bigint:  {"9223372036854775807", "-9223372036854775808", "4294967297"},
	numeric: {"'NaN'", "123456789012345678901234567890.5", "9223372036854775807", "0.000001"},
	float:   {"'NaN'", "'Infinity'", "'-Infinity'", "'-0'", "0"},
	text:    {"''", "'é'", "'a '", "'a text that is longer than any key that is kept inline'"},
	boolean: {"NULL"},
}

func randomValue(d *dice, k kind) string {
	switch roll := d.below(100); {
	case roll < 78:
		return oneOf(d, commonValues[k]...)
	case roll < 92:
		return "NULL"
	}
	return oneOf(d, extremeValues[k]...)
}

// column is a column, or an expression that can stand for one.
type column struct {
	sql  string
	kind kind
}

func sqlOf(columns []column) []string {
	return lists.Map(columns, func(c column) string { return c.sql })
}

// timescale turns ticks, in which all times and durations are generated, into SQL.
type timescale struct {
	typeName string
	origin   int64         // tick 0: the integer, or seconds since 1970
	tick     time.Duration // 0 for integers
}

// Ticks that no row or window comes near.
const (
	longAgo   = -100_000
	endOfData = 4_000
	never     = 100_000
)

const ticksPerCommit = 2

var timescales = []timescale{
	{"int", 0, 0},
	{"int", -15, 0},
	{"bigint", math.MaxInt64 - 2*never, 0},
	{"bigint", math.MinInt64 + 2*never, 0},
	{"timestamptz", 1_600_000_000, time.Second},
	{"timestamp", -4, 250 * time.Millisecond},
	{"timestamp", 946_684_200, time.Minute},       // up to and past PostgreSQL's epoch
	{"timestamptz", 1_585_180_800, 6 * time.Hour}, // over the start of summer time and the end of March 2020
}

func (s timescale) literal(ticks int) string {
	if s.tick == 0 {
		return fmt.Sprintf("'%d'", s.origin+int64(ticks))
	}
	return time.Unix(s.origin, 0).UTC().Add(time.Duration(ticks) * s.tick).Format("'2006-01-02 15:04:05.999'")
}

func (s timescale) instant(ticks int) string { return s.literal(ticks) + "::" + s.typeName }

func (s timescale) span(ticks int) string {
	if s.tick == 0 {
		return strconv.Itoa(ticks)
	}
	return "INTERVAL " + s.option(ticks)
}

// option is a span as WITH takes it.
func (s timescale) option(ticks int) string {
	if s.tick == 0 {
		return strconv.Itoa(ticks)
	}
	return fmt.Sprintf("'%g seconds'", (time.Duration(ticks) * s.tick).Seconds())
}

// pace is how far the server's clock moves before each commit. It stands still where ticks are so
// long that changes would expire.
func (s timescale) pace() time.Duration {
	if s.tick > time.Minute {
		return 0
	}
	return ticksPerCommit * s.tick
}

// The dates from which windows, and the instants of a grid, are counted.
const windowOrigin, gridOrigin = "2000-01-03", "1970-01-01"

// floor is the last multiple of size from a date or from 0, shifted by offset, that is not after a time.
func (s timescale) floor(time, date string, size, offset int) string {
	if s.tick == 0 {
		return fmt.Sprintf("(%[1]s - ((%[1]s - %[3]d) %% %[2]d + %[2]d) %% %[2]d)", time, size, offset)
	}
	return fmt.Sprintf("date_bin(%s, %s, '%s'::%s + %s)", s.span(size), time, date, s.typeName, s.span(offset))
}

// number is an exact number that grows evenly with a time.
func (s timescale) number(time string) string {
	if s.tick == 0 {
		return time + "::numeric"
	}
	return "extract(epoch FROM " + time + ")"
}

// stored is a stream or a table. The first column of a stream is its event time, and that of a
// keyed table is its key.
type stored struct {
	name    string
	columns []column
	slack   int
	keyed   bool
}

type schema struct {
	timescale
	streams, tables []*stored
	length          int     // how many commits are written, besides the first and the last
	fixed           *stored // a table that does not change once queries run
}

func randomSchema(d *dice) *schema {
	relation := func(name string, first column) *stored {
		r := &stored{name: name, columns: []column{first, {"k", integer}}, keyed: first.sql == "id"}
		for _, k := range shuffled(d, valueKinds)[:d.between(1, 3)] {
			r.columns = append(r.columns, column{string(k), k})
		}
		return r
	}
	s := &schema{timescale: oneOf(d, timescales...), fixed: relation("fixed", column{"id", integer})}
	s.length = oneOf(d, 6, 7, 8, 9, 10, 11, 12, 16, 26)
	s.tables = []*stored{relation("keyed", column{"id", integer}), relation("heap", column{"v", integer})}
	for i := range d.between(2, 3) {
		stream := relation(fmt.Sprint("stream", i+1), column{"ts", moment})
		stream.slack = oneOf(d, 0, 0, 1, 2, 5)
		s.streams = append(s.streams, stream)
	}
	return s
}

func (s *schema) allTables() []*stored { return append([]*stored{s.fixed}, s.tables...) }

func (s *schema) columnDefinitions(r *stored) string {
	definitions := lists.Map(r.columns, func(c column) string {
		if c.kind == moment {
			return c.sql + " " + s.typeName
		}
		return c.sql + " " + typeNames[c.kind]
	})
	if r.keyed {
		definitions[0] += " PRIMARY KEY"
	}
	return list(definitions...)
}

func (s *schema) definitions() (statements []string) {
	for _, r := range s.streams {
		statements = append(statements,
			fmt.Sprintf("CREATE STREAM %s (%s) WITH (event_time = 'ts', slack = %s)", r.name, s.columnDefinitions(r), s.option(r.slack)))
	}
	for _, r := range s.allTables() {
		statements = append(statements, fmt.Sprintf("CREATE TABLE %s (%s)", r.name, s.columnDefinitions(r)))
	}
	return statements
}
