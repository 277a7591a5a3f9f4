package conformance

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"aurora-sql/internal/client/load"
	"aurora-sql/internal/client/tabular"
	"aurora-sql/internal/format"
	"aurora-sql/internal/format/compression"
	"aurora-sql/internal/format/parquet"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

func pipeOf(text string) load.Source {
	source := fileOf(text)
	source.IsPipe = true
	return source
}

func compressed(t *testing.T, codec, text string) string {
	var out bytes.Buffer
	w, err := compression.Named(codec).NewWriter(&out)
	check(t, err)
	_, err = io.WriteString(w, text)
	check(t, errors.Join(err, w.Close()))
	return out.String()
}

// parquetOf makes a file from rows whose values have | between them, and are empty for NULL.
func parquetOf(t *testing.T, columns []format.Column, lines ...string) string {
	rows := train.New(format.Types(columns))
	for _, line := range lines {
		for i, text := range strings.Split(line, "|") {
			if text == "" {
				rows.Columns[i].AppendNull()
			} else {
				check(t, codec.TextParser(columns[i].Type, nil)(rows.Columns[i], []byte(text)))
			}
		}
		rows.Len++
	}
	var out bytes.Buffer
	w := parquet.NewWriter(&out, columns, nil, "snappy")
	check(t, errors.Join(w.Write(rows), w.Close()))
	return out.String()
}

func (s *testServer) refuseLoad(t *testing.T, source load.Source, options load.Options, message string) {
	t.Helper()
	_, err := s.load(bounded(t), source, options)
	if _, isFault := errors.AsType[tabular.Fault](err); !isFault || !strings.Contains(err.Error(), message) {
		t.Errorf("got %v, want a fault with %q", err, message)
	}
}

func TestLoadKeepsTheTypesOfParquet(t *testing.T) {
	server := startServer(t)
	c := server.connect(t)
	file := parquetOf(t, []format.Column{
		{Name: "Shop Code", Type: types.Text.Type()}, {Name: "at", Type: types.Timestamptz.Type()}, {Name: "price", Type: types.NumericOf(5, 2)},
		{Name: "until", Type: types.Date.Type()}, {Name: "tags", Type: types.Float4.Array().Type()},
	}, "Total|2026-01-02 10:00:30Z|1.10|infinity|{1.5,NULL,NaN}", "007|2026-01-02 10:00:00Z|||")
	inPlace := fileOf(file)
	inPlace.File = io.NewSectionReader(strings.NewReader(file), 0, int64(len(file)))
	for _, source := range []load.Source{inPlace, pipeOf(file), fileOf(compressed(t, "zstd", file))} {
		c.query(t, "DROP STREAM IF EXISTS s")
		printed, err := server.load(bounded(t), source, load.Options{Create: true})
		check(t, err)
		_, created, _ := strings.Cut(printed, "CREATE ")
		expect(t, created,
			"STREAM s (\n  shop_code text,\n  at timestamptz,\n  price numeric(5,2),\n  until date,\n  tags real[]\n) WITH (event_time = 'at', slack = '30 seconds');\n")
		expect(t, c.query(t, "COPY s TO STDOUT"), "Total\t2026-01-02 10:00:30+00\t1.10\tinfinity\t{1.5,NULL,NaN}\n007\t2026-01-02 10:00:00+00\t\\N\t\\N\t\\N\nCOPY 2\n")
	}

	c.query(t, "DROP STREAM s; CREATE TABLE s (shop_code varchar(3), tags jsonb)")
	server.refuseLoad(t, inPlace, load.Options{}, "record 1, column shop_code: value too long")
	server.refuseLoad(t, inPlace, load.Options{Options: tabular.Options{NoHeader: true}}, "do not apply")
	server.refuseLoad(t, fileOf(file[:len(file)-1]), load.Options{}, "cut short")
	var setAside string
	_, err := server.load(bounded(t), inPlace, load.Options{Rejects: func(_, record []byte) error { setAside += string(record); return nil }})
	check(t, err)
	expect(t, setAside, `{"Shop Code":"Total","at":"2026-01-02T10:00:30+00:00","price":1.10,"until":"infinity","tags":[1.5,null,"NaN"]}`+"\n")
	expect(t, c.query(t, "COPY s TO STDOUT"), "007\t\\N\nCOPY 1\n")
	c.query(t, "DROP TABLE s; CREATE TABLE s (tags jsonb)")
	_, err = server.load(bounded(t), inPlace, load.Options{})
	check(t, err)
	expect(t, c.query(t, "COPY (TABLE s ORDER BY 1) TO STDOUT"), "[1.5, null, \"NaN\"]\n\\N\nCOPY 2\n")
}

func TestLoadReadsZstd(t *testing.T) {
	server := startServer(t)
	file := compressed(t, "zstd", cleanFile)
	server.refuseLoad(t, fileOf(file[:len(file)-6]), load.Options{Create: true}, "compressed by zstd, and is damaged or cut short")
	_, err := server.load(bounded(t), pipeOf(file), load.Options{Create: true})
	check(t, err)
	expect(t, server.connect(t).query(t, readBack), cleanRows)
}

func TestLoadFillsAndUpsertsATable(t *testing.T) {
	server := startServer(t)
	c := server.connect(t)
	const contents = "COPY (SELECT * FROM s ORDER BY id LIMIT 3) TO STDOUT"
	upsert := load.Options{Upsert: true}
	server.refuseLoad(t, fileOf("ID,name\n1,a\n1,b\n"), load.Options{Create: true, Key: []string{"id"}}, "(id)=(1) already exists. Pass --upsert")
	printed, err := server.load(bounded(t), fileOf("ID,name,n\n1,a,10\n2,b,20\n"), load.Options{Create: true, Key: []string{"id"}})
	check(t, err)
	expect(t, printed, "CREATE TABLE s (\n  id bigint,\n  name text,\n  n bigint,\n  PRIMARY KEY (id)\n);\n")

	// The last row with a key wins, and a column that the input lacks keeps its value.
	var many strings.Builder
	for i := range 1200 {
		fmt.Fprintf(&many, "%d,x%d\n", 3+i%700, i)
	}
	rows := "id,name\n2,c\n02,\"\\\"\"'\"\n" + many.String()
	server.refuseLoad(t, fileOf(rows+",late\n"), upsert, `line 1204: null value in column "id"`)
	expect(t, c.query(t, contents), "1\ta\t10\n2\tb\t20\nCOPY 2\n")
	_, err = server.load(bounded(t), fileOf(rows), upsert)
	check(t, err)
	expect(t, c.query(t, contents), "1\ta\t10\n2\t\\\\\"'\t20\n3\tx700\t\\N\nCOPY 3\n")
	expect(t, c.query(t, "SELECT count(*) FROM s"), "count\n702\nSELECT 1\n")

	server.refuseLoad(t, fileOf("name\nd\n"), upsert, "the input has no column for id")
	c.query(t, "DROP TABLE s; CREATE STREAM s (name text)")
	server.refuseLoad(t, fileOf("name\nd\n"), upsert, "needs a table with a primary key")
}

func TestLoadUpsertsAPipeAsItComes(t *testing.T) {
	server := startServer(t)
	c := server.connect(t)
	c.query(t, "CREATE TABLE s (id int PRIMARY KEY, name text)")
	// The sample ends before this input does, so its rows are committed as they come, and those before a fault stay.
	rows := "id,name\n" + strings.Repeat("1,"+strings.Repeat("a", 1<<20)+"\n", 5) + "1,b\n2,c\n,d\n3,e\n"
	server.refuseLoad(t, pipeOf(rows), load.Options{Upsert: true}, "line 9: null value")
	expect(t, c.query(t, "COPY (TABLE s ORDER BY id) TO STDOUT"), "1\tb\n2\tc\nCOPY 2\n")
}

func TestLoadPassesOverGeneratedColumns(t *testing.T) {
	server := startServer(t)
	c := server.connect(t)
	c.query(t, "CREATE TABLE s (code text GENERATED ALWAYS AS (lower(name)) STORED PRIMARY KEY, name text)")
	_, err := server.load(bounded(t), fileOf("code,name\nx,Ab\ny,Cd\n"), load.Options{})
	check(t, err)
	_, err = server.load(bounded(t), fileOf("name\nAB\n"), load.Options{Upsert: true})
	check(t, err)
	expect(t, c.query(t, "COPY (TABLE s ORDER BY code) TO STDOUT"), "ab\tAB\ncd\tCd\nCOPY 2\n")
}
