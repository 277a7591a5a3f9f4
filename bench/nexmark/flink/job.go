package flink

import (
	"embed"
	"os"
	"path/filepath"
	"strings"
)

var (
	//go:embed tables.sql
	tables string
	//go:embed queries
	queries embed.FS
)

// Input is where the events are.
type Input struct {
	options      func(table string) string
	checkpointed bool
}

// Files is a directory with a time-ordered CSV file for each table.
func Files(dir string) Input {
	return Input{options: func(table string) string { return csvAt(filepath.Join(dir, table+".csv")) }}
}

// Topics is JSON in a topic for each table, named by a prefix and the table. A job reads them to their present end,
// and takes checkpoints.
func Topics(broker, prefix string) Input {
	return Input{checkpointed: true, options: func(table string) string {
		return "'connector' = 'kafka', 'format' = 'json', 'properties.bootstrap.servers' = " + quote(broker) +
			", 'topic' = " + quote(prefix+table) + ", 'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset'" +
			// Larger polls and socket reads save Flink CPU time.
			", 'properties.max.poll.records' = '10000', 'properties.receive.buffer.bytes' = '-1'"
	}}
}

// Job is one run of a query.
type Job struct {
	Query   string
	Input   Input
	Results string // a directory for them, as CSV files; without one they are discarded
}

// Script is the job's statements. The query's file has any settings first.
func (j Job) Script() (string, error) {
	text, err := queries.ReadFile("queries/" + j.Query + ".sql")
	if err != nil {
		return "", err
	}
	statements := strings.SplitAfter(string(text), ";\n")
	last := len(statements) - 1
	settings, sink := strings.Join(statements[:last], ""), "'connector' = 'blackhole'"
	if j.Input.checkpointed {
		settings += "SET 'execution.checkpointing.interval' = '10s';\n"
		// Checkpoints turn on restarts, which would add their cost to the job's instead of failing it.
		settings += "SET 'restart-strategy.type' = 'none';\n"
	}
	if j.Results != "" {
		sink = csvAt(j.Results)
	}
	return settings + os.Expand(tables, j.Input.options) + "CREATE TABLE sink WITH (" + sink + ") AS\n" + statements[last], nil
}

func csvAt(path string) string {
	return "'connector' = 'filesystem', 'format' = 'csv', 'path' = " + quote(path)
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
