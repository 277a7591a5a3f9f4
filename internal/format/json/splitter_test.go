package json_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/format"
	"aurora-sql/internal/format/formattest"
	"aurora-sql/internal/format/json"
)

func read(t *testing.T, source io.Reader) string {
	columns := formattest.Columns("a int4")
	return formattest.ReadAll(t, json.NewReader(source, 200000, columns, format.Settings{}), columns)
}

var streams = [][2]string{
	{"", ""},
	{"{\"a\":1}\r\n\r\n {\"a\":2} {\"a\":3}{\"a\":4}", "1: 1; 3: 2; 3: 3; 3: 4"},
	{"{\n  \"a\": 1,\n  \"x\": \"}\"\n}\n{\n  \"a\": 2\n}\n", "1: 1; 5: 2"},
	{"[\n{\"a\":1} ,\n{\"a\":2}\n]\n[][{\"a\":3}]\n", "2: 1; 3: 2; 5: 3"},
	{"{broken\nrubbish\n{\"a\":\n{\"a\":1}\n{\"a\":\"open\n{\"a\":2} x\n12345\n{\"a\":3}\n{\"a\"", "1: 22P02; 2: 22P02; 3: 22P02; 4: 1; 5: 22P02; 6: 22P02; 7: 22023; 8: 3; 9: 22P02"},
	{"{\n  oops,\n  \"x\": [\n    {\"a\": 9}\n  ]\n}\n{\"a\":1}", "1: 22P02; 7: 1"},
	{"  {oops\n  {\"a\":1}\n", "1: 22P02; 2: 1"},
	{"[{\"a\":\"\\u0000\"},{\"a\":\"\xff\"},7,{\"a\":1}]", "1: 22P05; 1: 22021; 1: 22023; 1: 1"},
	{"[{\"a\":1},\n{\"a\":}, {\"a\":2}]", "1: 1; 2: stop 22P02"},
	{"[{\"a\":1},]", "1: 1; 1: stop 22P02"},
	{"[{\"a\":1}\n", "1: 1; 2: stop 22P02"},
	{"[" + nested(2000) + "]", "1: stop 54001"},
	{"{\"a\":1}\n{\"x\":\"" + strings.Repeat("x", 199000) + "\",\"a\":2}", "1: 1; 2: 2"},
	{"{\"a\":1}\n{\"x\":\"" + strings.Repeat("x", 1<<20), "1: 1; 2: stop 54000"},
}

func TestStreams(t *testing.T) {
	for _, c := range streams {
		if got := read(t, iotest.HalfReader(strings.NewReader(format.ByteOrderMark+c[0]))); got != c[1] {
			t.Errorf("%.80q gave %q, want %q", c[0], got, c[1])
		}
	}
}

func TestTheEdgeOfTheBufferMayFallAnywhere(t *testing.T) {
	const buffer = 64 << 10
	for _, c := range streams {
		for within := 0; within <= len(c[0]) && len(c[0]) < 200; within++ {
			if got := read(t, strings.NewReader(strings.Repeat("\r", buffer-within-1)+"\n"+c[0])); got != read(t, strings.NewReader("\n"+c[0])) {
				t.Fatalf("%q, cut at %d, gave %q", c[0], within, got)
			}
		}
	}
}

func TestADamagedLineSpoilsNoOther(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	for range 1000 {
		line := strings.NewReplacer("\n", "", "[", "(").Replace(string(damage(rng, []byte(seeds[0]))))
		if got := read(t, strings.NewReader(fmt.Sprintf("{\"a\":1}\n%s\n{\"a\":2}\n", line))); !strings.HasPrefix(got, "1: 1; ") || !strings.HasSuffix(got, "3: 2") {
			t.Fatalf("%q gave %q", line, got)
		}
	}
}

func TestASourceThatFailsGivesNoPartOfARow(t *testing.T) {
	broken := io.MultiReader(strings.NewReader(`{"a":1}`+strings.Repeat("\n", 20)+`{"a":2`), iotest.ErrReader(sqlerr.New(sqlerr.IOError, "lost")))
	if got := read(t, broken); got != "1: 1; 21: stop 58030" {
		t.Error(got)
	}
}

func TestALineHasNoLineBreak(t *testing.T) {
	columns := formattest.Columns("j json")
	rows := format.NewRows(format.Types(columns))
	rows.Columns[0].AppendText([]byte("[\r\n1]"))
	if line, _ := json.NewEncoder(columns, nil).AppendLine(nil, rows, 0); string(line) != "{\"j\":[  1]}\n" {
		t.Errorf("%q", line)
	}
}
