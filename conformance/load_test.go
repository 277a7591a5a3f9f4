package conformance

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"aurora-sql/internal/client/load"
	"aurora-sql/internal/client/tabular"
)

const (
	cleanFile = "shop,at,price,n\nZoë,2026-01-02 10:00:00,1234.5,1000\n\"b, c\",2026-01-13 10:00:00,,2\n"
	cleanDDL  = "CREATE STREAM s (\n  shop text,\n  at timestamptz,\n  price double precision,\n  n bigint\n) WITH (event_time = 'at');\n"
	cleanRows = "Zoë\t2026-01-02 10:00:00+00\t1234.5\t1000\nb, c\t2026-01-13 10:00:00+00\t\\N\t2\nCOPY 2\n"
	readBack  = "COPY s (shop, at, price, n) TO STDOUT"
)

func fileOf(text string) load.Source {
	return load.Source{Open: func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }}
}

// load loads into stream s unless the options name another, and gives all that it prints.
func (s *testServer) load(ctx context.Context, source load.Source, options load.Options) (printed string, err error) {
	conn, err := pgconn.Connect(ctx, s.url())
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	var out strings.Builder
	options.Relation, options.Clock, options.Out, options.Err = cmp.Or(options.Relation, "s"), s.clock, &out, &out
	_, err = load.Run(ctx, conn, source, &options)
	return out.String(), err
}

func TestLoadGivesTheSameRowsHoweverAFileIsSaved(t *testing.T) {
	encoded := func(e encoding.Encoding) string {
		text, err := e.NewEncoder().String(cleanFile)
		check(t, err)
		return text
	}
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, err := io.WriteString(zipper, cleanFile)
	check(t, errors.Join(err, zipper.Close()))
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanFile) }
	dated := func(first, second string) string {
		return with("2026-01-02 10:00:00", first, "2026-01-13 10:00:00", second)
	}
	const objects = `{"shop":"Zo\u00eb","at":"2026-01-02T11:00:00+01:00","price":1234.5,"n":1000},{"n":2,"shop":"b, c","at":"2026-01-13T10:00:00Z"}`

	server := startServer(t)
	c := server.connect(t)
	for name, text := range map[string]string{
		"clean": cleanFile, "BOM": "\ufeff" + cleanFile, "gzip": zipped.String(), "decomposed": with("ë", "e\u0308"),
		"UTF-16": encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"CRLF":   with("\n", "\r\n"), "CR": with("\n", "\r"), "no last line end": strings.TrimSpace(cleanFile),
		"empty rows":       with("1000\n", "1000\n\n  \n,,,\n"),
		"title":            "Sales,,,\nExported,2026-02-01\n\n" + cleanFile,
		"two-row header":   "where,,what,\n" + cleanFile,
		"dashes for units": with(",n\n", ",n\n,,-,-\n"),
		"totals":           cleanFile + "Total,,1234.5,1002\n",
		"spaces and case":  with("shop,at,price,n", " Shop , AT,Price ,N", ",1000", " , 1000 ", ",,", ",n/a,"),
		"end separators":   with("\n", ",\n"),
		"tabs":             with(`"b, c"`, "b, c", ",", "\t"),
		"semicolons":       with(`"b, c"`, "b, c", "1234.5", "1.234,5", "1000", "1.000", ",", ";"),
		"Excel's hint":     "sep=|\n" + with(`"b, c"`, "b, c", ",", "|"),
		"thousands":        with("1234.5", `"1,234.5"`, "1000", `"1,000"`),
		"day first":        dated("02/01/2026 10:00", "13/01/2026 10:00"),
		"month first":      dated("1/2/26 10:00 AM", "1/13/26 10:00 AM"),
		"dots":             dated("02.01.2026 10:00:00", "13.01.2026 10:00:00"),
		"month names":      dated(`"Jan 2nd, 2026 10:00"`, "13/Jan/2026:11:00:00 +0100"),
		"seconds":          dated("1767348000", "1768298400.0"),
		"milliseconds":     dated("1767348000000", "1768298400000"),
		"stamps":           dated("20260102100000", "20260113100000"),
		"minute stamps":    dated("202601021000", "202601131000"),
		"hour stamps":      dated("2026010210", "2026011310"),
		"east of GMT":      dated("2026-01-02 12:00 UTC+2", "Tue Jan 13 2026 11:00:00 GMT+0100 (Central European Standard Time)"),
		"offset and zone":  dated("2026-01-02 11:00:00 +0100 CET", "2026-01-13T11:00+01:00[Europe/Paris]"),
		"joined files":     "\ufeff" + with("1000\n", "1000\n\ufeffshop,at,price,n\n"),
		"JSON":             "[" + objects + "]",
		"JSON lines":       strings.Replace(objects, "},{", "}\n{", 1),
		"JSON wrapped":     `{"count":2,"data":[` + objects + `],"next":null}`,
	} {
		t.Run(name, func(t *testing.T) {
			c.query(t, "DROP STREAM IF EXISTS s")
			printed, err := server.load(bounded(t), fileOf(text), load.Options{Create: true})
			check(t, err)
			if !strings.HasSuffix(printed, cleanDDL) {
				t.Errorf("it printed\n%s", printed)
			}
			expect(t, c.query(t, readBack), cleanRows)

			c.query(t, "DROP STREAM s; CREATE STREAM s (n int, price numeric, at timestamptz, shop text)")
			_, err = server.load(bounded(t), fileOf(text), load.Options{})
			check(t, err)
			expect(t, c.query(t, readBack), cleanRows)
		})
	}
}

func TestLoadTellsSchemasApart(t *testing.T) {
	server := startServer(t)
	c := server.connect(t)
	c.query(t, `CREATE SCHEMA "Raw"; CREATE STREAM s (other int) WITH (event_time = other)`)
	for _, options := range []load.Options{{Relation: `"Raw".S`, Create: true}, {Relation: `"Raw".s`}} {
		_, err := server.load(t.Context(), fileOf(cleanFile), options)
		check(t, err)
	}
	if got := c.query(t, `SELECT sum(n) FROM history."Raw".s`); !strings.Contains(got, "2004") {
		t.Errorf("the stream has %s", got)
	}
}

func TestLoadStopsWhereItIsUnsureAndLeavesNothing(t *testing.T) {
	server := startServer(t)
	c := server.connect(t)
	for _, test := range []struct {
		text, message string
		settled       load.Options
		rows          string
	}{
		{"day,v\n01/02/2026,1\n03/02/2026,2\n", "--date-order", load.Options{DateOrder: "dmy"}, "2026-02-01 00:00:00+00\t1\n2026-02-03 00:00:00+00\t2\n"},
		{"date\n46023.5\n", "--epoch", load.Options{Epoch: "spreadsheet"}, "2026-01-01 12:00:00+00\n"},
		{"k;v\na;1.234\n", "--decimal", load.Options{Decimal: "comma"}, "a\t1234\n"},
		{"1,2\n3,4\n", "--no-header", load.Options{Options: tabular.Options{NoHeader: true}}, "1\t2\n3\t4\n"},
		{"k,v\nname,kg\na,1\nb,2\n", "--skip-lines 2", load.Options{Options: tabular.Options{SkipLines: []int{2}}}, "a\t1\nb\t2\n"},
		{"k,v\na,1\nb\n", "line 3 has only 1", load.Options{Options: tabular.Options{PadRows: true}}, "a\t1\nb\t\\N\n"},
		{"k,v\n\xcf\xf0\xe8\xe2\xe5\xf2,1\n", "--encoding", load.Options{Encoding: "windows-1251"}, "Привет\t1\n"},
		{"k\nZo\xeb\nMc\xc9voy\n", "line 2 has bytes that are not UTF-8", load.Options{Encoding: "windows-1252"}, "Zoë\nMcÉvoy\n"},
		{"Stra\xdfe\na\n", "line 1 has bytes that are not UTF-8", load.Options{Encoding: "latin1"}, "a\n"},
		{"{\"k\":\"Zo\xeb\"}", "--encoding", load.Options{Encoding: "latin1"}, "Zoë\n"},
		{"k\x00\n\x00a\x00", "--encoding utf-16le", load.Options{Encoding: "utf-16le"}, "a\n"},
		{"k,v\na,1\nb,2\nTotal,3\n", "--skip-lines 4", load.Options{Options: tabular.Options{KeepTotals: true}}, "a\t1\nb\t2\nTotal\t3\n"},
		{"v,w\n1,1\nTotal,7\n", "--keep-totals", load.Options{Options: tabular.Options{SkipLines: []int{3}}}, "1\t1\n"},
		{"day,time\n2026-01-02,10:00\n2026-01-03,\n", "--event-time day", load.Options{EventTime: "day"}, "2026-01-02 00:00:00+00\t10:00\n2026-01-03 00:00:00+00\t\\N\n"},
		{"at\n2026-01-02 10:00 IST\n", "--time-zone", load.Options{TimeZone: "Asia/Kolkata"}, "2026-01-02 04:30:00+00\n"},
		{"k\nErd\xf5s\nWroc\xb3aw\n", "--encoding", load.Options{Encoding: "windows-1250"}, "Erdős\nWrocław\n"},
		{"k\nM\x9fller\n", "--encoding", load.Options{Encoding: "macintosh"}, "Müller\n"},
		{"k\nK\x84se\n", "--encoding", load.Options{Encoding: "cp850"}, "Käse\n"},
		{"k,v\n\"1,2\",1.250\n", "a number or a list", load.Options{Types: map[string]string{"k": "text"}}, "1,2\t1.250\n"},
		{"k\tv\n1,2\t1.250\n", "decimals or thousands", load.Options{Decimal: "point"}, "1,2\t1.250\n"},
		{"k,v,v\na,b,c\nd,1,e\n", "line 1, or line 2", load.Options{Options: tabular.Options{HeaderLine: 1}}, "a\tb\tc\nd\t1\te\n"},
		{text: "\ufeffk\na\n\xff\n", message: "line 3 has bytes that are not UTF-8"},
		{text: "PAR1\x15\x04\x15", message: "is not Parquet, or has been cut short"},
		{text: "Obj\x01\x04\x14avro", message: "Avro"},
		{text: "PK\x03\x04\x14", message: "xlsx"},
		{text: "\x28\xb5\x2f\xfd\x04", message: "zstd"},
		{text: "<?xml version=\"1.0\"?>\n<a/>", message: "XML"},
		{text: `[{"k":1},]`, message: "trailing commas"},
		{text: `{"k":NaN}`, message: "NaN"},
		{text: "k,v\n\"a\"b,1\n", message: "line 2: text or a space follows"},
		{text: "k,v\n5\",\"a\nb,1\n", message: "line 2: a value has a quote"},
		{text: `{"k":"\ud800"}`, message: "surrogate"},
		{text: `[{"k":[1,,]}]`, message: "not valid JSON"},
		{text: `{"k":1} /* {"k":2}`, message: "comment"},
		{text: "k,v\na,1\n\"b,2\nc,3\n", message: "line 3: a quote is never closed"},
		{text: "k,v\na,1\nb,2,3\n", message: "line 3 has 3 fields"},
		{text: "k,v\na,1\n\nb\x00,2\n", message: "line 4"},
		{text: `[{"k":1},{"k":2}`, message: "cut short"},
		{text: `{"k":1,"k":2}`, message: "twice"},
		{text: "[{},{}]", message: "no column"},
		{text: " \n", message: "empty"},
	} {
		t.Run(test.message, func(t *testing.T) {
			c.query(t, "DROP STREAM IF EXISTS s")
			_, err := server.load(bounded(t), fileOf(test.text), load.Options{Create: true})
			if _, isFault := errors.AsType[tabular.Fault](err); !isFault || !strings.Contains(err.Error(), test.message) {
				t.Fatalf("the error is %v", err)
			}
			expect(t, c.query(t, "SELECT name FROM aurora.streams"), "name\nSELECT 0\n")
			if test.settled.Create = true; test.rows != "" {
				_, err = server.load(bounded(t), fileOf(test.text), test.settled)
				check(t, err)
				rows, _, _ := strings.Cut(c.query(t, "COPY s TO STDOUT"), "COPY ")
				expect(t, rows, test.rows)
			}
		})
	}

	c.query(t, "DROP STREAM IF EXISTS s; CREATE STREAM s (day date, v smallint)")
	for text, message := range map[string]string{
		"Title\n\nday,v\n2026-01-01,1\n\n2026-01-02,99999\n": "line 6, column v",
		"day,v\n2026-01-01 10:00,1\n":                        "time of day",
		"day,v\n46023,1\n":                                   "--epoch",
		"day,value\n2026-01-01,1\n":                          "--rename",
	} {
		if _, err := server.load(bounded(t), fileOf(text), load.Options{}); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%q gives %v", text, err)
		}
	}
	expect(t, c.query(t, "COPY s TO STDOUT"), "COPY 0\n")
}

func TestLoadKeepsToItsFlagsAndToTheValues(t *testing.T) {
	server := startServer(t)
	c := server.connect(t)
	headless := tabular.Options{NoHeader: true}
	for _, test := range []struct {
		columns, text string
		options       load.Options
		printed, rows string
	}{
		{"day date", "day\n01.02.2026\n", load.Options{}, "", "2026-02-01\n"},
		{"day date", "day\n01.02.2026\n", load.Options{DateOrder: "mdy"}, "", "2026-01-02\n"},
		{"at timestamptz", "at\n2026019999\n", load.Options{}, "", "2034-03-15 07:19:59+00\n"},
		{"k int, id uuid, t time, a int[]", "k,id,t,a\n1,NULL,n/a,NA\n", load.Options{}, "", "1\t\\N\t\\N\t\\N\n"},
		{"a int, b int", "1,2,3\n", load.Options{Options: headless, Ignore: []string{"column_2"}}, "", "1\t3\n"},
		{"", "1,2\n", load.Options{Options: headless, Rename: map[string]string{"column_2": "b"}}, "b bigint", "1\t2\n"},
		{"day date", "day\n26-Jan-02\n", load.Options{DateOrder: "ymd"}, "", "2026-01-02\n"},
		{"", "ip,v\n192.168.100.200,1.250\n", load.Options{}, "ip text", "192.168.100.200\t1.250\n"},
		{"", ",name,city\nx,Bob,Paris\n", load.Options{}, "city text", "x\tBob\tParis\n"},
		{"", "k\tv\n\"Hi\" she said\t1\n\"a\"\t2\n", load.Options{}, "", "\"Hi\" she said\t1\na\t2\n"},
		{"", "phone,change\n+4917012345678,+5\n", load.Options{}, "phone text", "+4917012345678\t5\n"},
		{"", "date\n20260201\n20260129\n", load.Options{}, "slack = '3 days'", "2026-02-01 00:00:00+00\n2026-01-29 00:00:00+00\n"},
		{"", "k\nMcÉvoy\nErdős\n\u2126\nk\n", load.Options{}, "", "McÉvoy\nErdős\n\u2126\nk\n"},
		{"", "ORCID,v\na,1\n", load.Options{}, "", "a\t1\n"},
		{"", "k,v\r\n\r\n\"a\r\nb\n\nc\",\"d\re\"\r\n\" f \",5\" disk\r\n", load.Options{}, "", `a\r\nb\n\nc` + "\t" + `d\re` + "\n f \t5\" disk\n"},
		{"", "k,v,w\n\"\",\"\\N\",\\N\n", load.Options{}, "", "\t" + `\\N` + "\t" + `\N` + "\n"},
		{"", "k\n1.1\n1.9\n1.10\n", load.Options{}, "k text", "1.1\n1.9\n1.10\n"},
		{"", `[{"country":"NO","ok":false},{"country":"NA","ok":true}]`, load.Options{}, "country text,\n  ok boolean", "NO\tf\nNA\tt\n"},
		{"", "version\n2026.1.10\n", load.Options{}, "version text", "2026.1.10\n"},
		{"", "app version\n1.0\n1.2\n", load.Options{}, "app_version text", "1.0\n1.2\n"},
		{"", "price,v\n1.10,0.12345678901234567\n2.25,1\n", load.Options{}, "price numeric,\n  v numeric", "1.10\t0.12345678901234567\n2.25\t1\n"},
		{"", "v\n0.30000000000000004\n20.0\n", load.Options{}, "v double", "0.30000000000000004\n20\n"},
		{"", "firm,v\nShell,1\nBP,2\nTotal,4\n", load.Options{}, "", "Shell\t1\nBP\t2\nTotal\t4\n"},
		{"", "firm,v,city\nShell,1,a\nBP,2,b\nTotal,3,c\n", load.Options{}, "", "Shell\t1\ta\nBP\t2\tb\nTotal\t3\tc\n"},
		{"", "k\n\ufffd\n", load.Options{Encoding: "utf-8"}, "", "\ufffd\n"},
		{"", "a,b,c\n1E3,12E3,1e3\n2E4,1234,5\n", load.Options{}, "look like codes", "1E3\t12E3\t1000\n2E4\t1234\t5\n"},
		{"", "k,v\n\"1,2\",2.5\n", load.Options{}, "k text", "1,2\t2.5\n"},
		{"", "k,v\n\"1,2\",\"2,05\"\n", load.Options{}, "", "1.2\t2.05\n"},
		{"k text, v numeric", "k,v\n\"1,2\",1.250\n", load.Options{}, "", "1,2\t1.250\n"},
		{"", "k,v,k\na,b,c\nd,1,e\n", load.Options{}, "k_2 text", "a\tb\tc\nd\t1\te\n"},
		{"", "day\n2026-01-04\n2999-01-01\n2026-01-01\n", load.Options{}, "line 4 after line 2, so the stream has a slack of 3 days",
			"2026-01-04 00:00:00+00\n2999-01-01 00:00:00+00\n2026-01-01 00:00:00+00\n"},
		{"", "ts\n1767348005\n4102444800\n1767348000\n", load.Options{}, "slack = '5 seconds'", "2026-01-02 10:00:05+00\n2100-01-01 00:00:00+00\n2026-01-02 10:00:00+00\n"},
		{"", "k,v,w\n(1),2.5,3-\n(2),(1.25),4\n", load.Options{}, `like "(1.25)" (line 3) are read as negative`, "(1)\t2.5\t-3\n(2)\t-1.25\t4\n"},
		{"", "k,v\na,1\n#b\n", load.Options{}, `start with "#"`, "a\t1\n"},
	} {
		c.query(t, "DROP STREAM IF EXISTS s")
		if test.options.Create = test.columns == ""; !test.options.Create {
			c.query(t, "CREATE STREAM s ("+test.columns+")")
		}
		printed, err := server.load(bounded(t), fileOf(test.text), test.options)
		rows, _, _ := strings.Cut(c.query(t, "COPY s TO STDOUT"), "COPY ")
		if err != nil || rows != test.rows || !strings.Contains(printed, test.printed) {
			t.Errorf("%q gives %q and the error %v, and prints\n%s", test.text, rows, err, printed)
		}
	}
}

func TestLoadLearnsFromAPipeWhatItsSampleDidNotShow(t *testing.T) {
	server := startServer(t)
	c := server.connect(t)
	for _, test := range []struct{ sample, rest, said, rows string }{
		{"day,v\n01/01/2026,1\n", "01/02/2026,2\n", "--date-order", "2026-01-01\t1\n"},
		{"day,v\n01/01/2026,1\n", "01/13/2026,2\n02/01/2026,3\n", "", "2026-01-01\t1\n2026-01-13\t2\n2026-02-01\t3\n"},
		{"day;v\n;1\n", ";1.234\n", "--decimal", "\\N\t1\n"},
		{"day;v\n;1\n", "20260102;2,5\n;1.234\n", "", "\\N\t1\n2026-01-02\t2.5\n\\N\t1234\n"},
		{"day,v\n,1\n", "Total,1\n", "is not a date", "\\N\t1\n"},
		{`{"v":1}` + "\n", `{"v":2,"day":"2026-01-02"}{"v":3}`, "", "\\N\t1\n2026-01-02\t2\n\\N\t3\n"},
		{`{"v":1}` + "\n", `{"v":2,"other":1}`, "--ignore", "\\N\t1\n"},
	} {
		c.query(t, "DROP STREAM IF EXISTS s; CREATE STREAM s (day date, v numeric)")
		c.query(t, "DECLARE c CURSOR WITH HOLD FOR SELECT v FROM s")
		pipe, writer := io.Pipe()
		said := make(chan string, 1)
		go func() {
			printed, err := server.load(t.Context(), load.Source{IsPipe: true, Open: func() (io.ReadCloser, error) { return pipe, nil }}, load.Options{})
			said <- fmt.Sprint(printed, err)
		}()
		_, err := io.WriteString(writer, test.sample)
		check(t, errors.Join(err, server.clock.AwaitTimer(bounded(t), 500*time.Millisecond)))
		server.clock.Advance(500 * time.Millisecond)
		expect(t, c.query(t, "FETCH 1 c"), "v\n1\nFETCH 1\n")
		c.query(t, "CLOSE c")
		_, err = io.WriteString(writer, test.rest)
		check(t, errors.Join(err, writer.Close()))
		message := <-said
		rows, _, _ := strings.Cut(c.query(t, "COPY s TO STDOUT"), "COPY ")
		if rows != test.rows || !strings.Contains(message, cmp.Or(test.said, "<nil>")) {
			t.Errorf("%q gives %q, and says %s", test.sample+test.rest, rows, message)
		}
	}
}

func TestLoadInfersNamesTypesAndSlack(t *testing.T) {
	printed, err := startServer(t).load(bounded(t), fileOf(`Order,Temp (°C),temp c,ZIP,2nd,ok,big,Updated,Time,day
1,1.5,1,01234,a,true,12345678901234567890,2026-01-01 00:00,2026-01-01 10:03:30,2026-01-01
2,2,x,12345,b,FALSE,1,2026-01-01 00:00,2026-01-01 10:00:00,2026-01-01
`), load.Options{Create: true, DryRun: true})
	check(t, err)
	_, ddl, _ := strings.Cut(printed, "CREATE STREAM s ")
	expect(t, strings.Join(strings.Fields(ddl), " "), "( order_ bigint, temp_c double precision, temp_c_2 text, zip text, _2nd text, ok boolean, "+
		"big numeric, updated timestamptz, time timestamptz, day date ) WITH (event_time = 'time', slack = '4 minutes');")
}

func TestLoadCommitsAPipeAsItComesAndReplaysByTheClock(t *testing.T) {
	server := startServer(t)
	c := server.connect(t)
	c.query(t, "CREATE STREAM s (ts timestamptz, v int); DECLARE c CURSOR WITH HOLD FOR SELECT v FROM s")
	next := func(want string) { expect(t, c.query(t, "FETCH 1 c"), "v\n"+want+"\nFETCH 1\n") }
	pass := func(d time.Duration) {
		check(t, server.clock.AwaitTimer(bounded(t), d))
		server.clock.Advance(d)
	}
	pipe, writer := io.Pipe()
	write := func(text string) {
		_, err := io.WriteString(writer, text)
		check(t, err)
	}
	done := make(chan error, 1)
	go func() {
		_, err := server.load(t.Context(), load.Source{IsPipe: true, Open: func() (io.ReadCloser, error) { return pipe, nil }}, load.Options{Replay: 60})
		done <- err
	}()
	write("ts,v\n2026-01-01 10:00,1\n2026-01-01 10:")
	pass(500 * time.Millisecond)
	next("1")
	write("07,2\n")
	pass(7 * time.Second)
	next("2")
	check(t, writer.Close())
	check(t, <-done)
}

func TestLoadSetsTheBadRowsOfAPipeAside(t *testing.T) {
	server := startServer(t)
	c := server.connect(t)
	for _, test := range []struct{ header, sample, bad, last string }{
		{"at,v\n", "2026-01-01,1\n", "2026-01-02,x\n2026-01-02,99999\n,3\n2026-01-02\n\"a\"b,4\n2026-01-02,\xff\n", "2026-01-03,2\n"},
		{"", `{"at":"2026-01-01","v":1}` + "\n", `{"at":"2026-01` + "\nOops\n[1]\n" + `{"at":"never"}` + "\n" + `{"at":"2026-01-02","new":1}` + "\n", `{"at":"2026-01-03","v":2}`},
	} {
		c.query(t, "DROP STREAM IF EXISTS s; CREATE STREAM s (at timestamptz, v smallint)")
		c.query(t, "DECLARE c CURSOR WITH HOLD FOR SELECT v FROM s")
		var header, aside string
		options := load.Options{Rejects: func(named, record []byte) error {
			header, aside = string(named), aside+string(record)
			return nil
		}}
		pipe, writer := io.Pipe()
		done := make(chan error, 1)
		go func() {
			_, err := server.load(t.Context(), load.Source{IsPipe: true, Open: func() (io.ReadCloser, error) { return pipe, nil }}, options)
			done <- errors.Join(err, pipe.Close())
		}()
		early, late, _ := strings.Cut(test.bad, "\n")
		_, err := io.WriteString(writer, test.header+test.sample+early+"\n")
		check(t, errors.Join(err, server.clock.AwaitTimer(bounded(t), 500*time.Millisecond)))
		server.clock.Advance(500 * time.Millisecond)
		expect(t, c.query(t, "FETCH 1 c; CLOSE c"), "v\n1\nFETCH 1\nCLOSE CURSOR\n")
		_, err = io.WriteString(writer, late+test.last)
		check(t, errors.Join(err, writer.Close(), <-done))
		expect(t, c.query(t, "COPY s (v) TO STDOUT"), "1\n2\nCOPY 2\n")
		expect(t, header+aside, test.header+test.bad)
	}
}
