package main

import (
	"fmt"
	"strings"

	"aurora-sql/catalog/qos"
)

// costly stands for the work of a real query, such as scoring a row against a model.
const costly = "md5(repeat(v::text || k::text, 1500))"

// output is a query whose rows begin with the time that they are about, the number of input rows that
// they stand for, and a value.
type output struct {
	name, query          string
	latency, loss, value string
}

var outputs = []output{
	{
		name: "totals", latency: "0 ms:1, 500 ms:1, 2 s:0",
		query: "SELECT window_end, count(*), 0::float8 AS v FROM events WINDOW TUMBLE (SIZE '100 ms')",
	},
	{
		name: "alerts", latency: "0 ms:1, 200 ms:1, 1 s:0", loss: "100:1, 0:0", value: "v 0:0.02, 80:0.02, 90:1",
		query: "SELECT ts, 1::bigint AS n, v, " + costly + " FROM events",
	},
	{
		name: "windows", latency: "0 ms:1, 500 ms:1, 2 s:0", loss: "100:1, 30:0.7, 0:0",
		query: "SELECT window_end, count(*), 0::float8 AS v, k, max(" + costly + ") FROM events GROUP BY k WINDOW TUMBLE (SIZE '100 ms')",
	},
	{
		name: "sample", latency: "0 ms:1, 1 s:1, 3 s:0", loss: "100:1, 5:0.8, 0:0",
		query: "SELECT ts, 1::bigint AS n, 0::float8 AS v, " + costly + " FROM events",
	},
}

func (o output) options() [][2]string {
	var options [][2]string
	for _, option := range [][2]string{{"qos_latency", o.latency}, {"qos_loss", o.loss}, {"qos_value", o.value}} {
		if option[1] != "" {
			options = append(options, option)
		}
	}
	return options
}

func (o output) spec() (spec qos.Spec, err error) {
	for _, option := range o.options() {
		if err := spec.Set(option[0], option[1]); err != nil {
			return spec, err
		}
	}
	return spec, nil
}

func schema(p policy) string {
	sql := "CREATE STREAM events (ts timestamptz, k int, v float8) WITH (event_time = ts)"
	for _, o := range outputs {
		var with []string
		for _, option := range o.options() {
			with = append(with, fmt.Sprintf("%s = '%s'", option[0], option[1]))
		}
		if sql += "; CREATE STREAM " + o.name; p == shedding {
			sql += " WITH (" + strings.Join(with, ", ") + ")"
		}
		sql += " AS " + o.query
	}
	return sql
}
