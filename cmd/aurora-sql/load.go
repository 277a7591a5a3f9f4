package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"aurora-sql/internal/base/clock"
	"aurora-sql/internal/client/load"
	"aurora-sql/internal/client/tabular"
)

type loadCommand struct {
	Stream string `arg:"" help:"The stream, or a table."`
	File   string `arg:"" optional:"" default:"-" help:"CSV, TSV, JSON, JSON lines or Parquet, perhaps compressed by gzip or zstd. Without one, or with -, standard input."`

	Create  bool    `help:"Make the stream if it is missing, with types inferred from the input, and print its DDL."`
	Upsert  bool    `help:"Have a row replace the one with the same primary key, in a table."`
	DryRun  bool    `help:"Read the input and print any DDL, but change nothing."`
	Replay  float64 `placeholder:"SPEED" help:"Send rows at the pace of their times: 1 as recorded, 60 a minute each second."`
	Rejects string  `placeholder:"FILE" help:"Set bad rows aside in this file, as they were written, and go on. Without it, a bad row stops the load."`
	connection

	EventTime string            `group:"With --create" placeholder:"COLUMN" help:"The column that orders the stream, DATE,TIME for two that do so together, or _time for arrival."`
	Slack     string            `group:"With --create" placeholder:"DURATION" help:"How far out of order rows may come. By default, as far as they do."`
	Key       []string          `group:"With --create" placeholder:"COLUMN" help:"Make a table with this primary key, instead of a stream."`
	Type      map[string]string `group:"With --create" placeholder:"COLUMN=TYPE" help:"The type of a column."`

	Format       string            `group:"Where a guess will not do" enum:",csv,tsv,json,parquet" default:"" placeholder:"csv|tsv|json|parquet" help:"The kind of input."`
	Encoding     string            `group:"Where a guess will not do" placeholder:"NAME" help:"Such as windows-1252 or shift_jis. By default UTF-8, or what a byte order mark says."`
	Delimiter    string            `group:"Where a guess will not do" placeholder:"CHAR" help:"What stands between fields."`
	HeaderLine   int               `group:"Where a guess will not do" placeholder:"N" xor:"header" help:"The line that names the columns."`
	NoHeader     bool              `group:"Where a guess will not do" xor:"header" help:"No line does: the columns are in the stream's order."`
	SkipLines    []int             `group:"Where a guess will not do" placeholder:"N" help:"Lines to leave out."`
	PadRows      bool              `group:"Where a guess will not do" help:"Take the fields that a short line lacks to be empty."`
	KeepTotals   bool              `group:"Where a guess will not do" help:"Load a last line that starts with Total, even if it has the sums of the others."`
	Decimal      string            `group:"Where a guess will not do" enum:",point,comma" default:"" placeholder:"point|comma" help:"What stands before decimals."`
	DateOrder    string            `group:"Where a guess will not do" enum:",dmy,mdy,ymd" default:"" placeholder:"dmy|mdy|ymd" help:"The order in a date such as 01/02/2026."`
	Epoch        string            `group:"Where a guess will not do" enum:",seconds,milliseconds,microseconds,nanoseconds,spreadsheet" default:"" placeholder:"UNIT" help:"What a number in place of a time counts: seconds, milliseconds, microseconds or nanoseconds since 1970, or spreadsheet days."`
	TimeZone     string            `group:"Where a guess will not do" placeholder:"ZONE" help:"That of times with no offset, which also decides what IST and CST mean. By default the session's, which is UTC."`
	RepeatedHour string            `group:"Where a guess will not do" enum:",first,second" default:"" placeholder:"first|second" help:"Which is meant by a time that happens twice when the clocks go back. By default the order of the rows decides."`
	Null         []string          `group:"Where a guess will not do" sep:"none" placeholder:"TEXT" help:"A value that stands for NULL."`
	Rename       map[string]string `group:"Where a guess will not do" placeholder:"FROM=TO" help:"The stream's name for a column of the input."`
	Ignore       []string          `group:"Where a guess will not do" placeholder:"COLUMN" help:"Columns of the input to leave out."`
}

func (*loadCommand) Help() string {
	return `A file is loaded whole or not at all. The rows of a pipe that stays open are committed as they come.

Examples:

  aurora-sql load --create readings readings.csv
  aurora-sql load --upsert customers customers.parquet
  aurora-sql load --replay 60 trades trades.json.gz
  tail -f events.jsonl | aurora-sql load --rejects bad.jsonl events`
}

func (c *loadCommand) Validate() error {
	if c.Delimiter == `\t` || c.Delimiter == "tab" {
		c.Delimiter = "\t"
	}
	switch {
	case utf8.RuneCountInString(c.Delimiter) > 1:
		return errors.New("--delimiter takes one character")
	case strings.ContainsAny(c.Delimiter, "\"\r\n"):
		return errors.New("--delimiter cannot be a quote or a line end")
	case c.Rejects != "" && isSameFile(c.Rejects, c.File):
		return errors.New("--rejects names the file that is being loaded")
	case !(c.Replay >= 0):
		return errors.New("--replay takes a speed greater than zero")
	case !c.Create && (c.EventTime != "" || c.Slack != "" || len(c.Type) > 0 || len(c.Key) > 0):
		return errors.New("--event-time, --slack, --type and --key need --create")
	case len(c.Key) > 0 && (c.EventTime != "" || c.Slack != ""):
		return errors.New("--key makes a table, which has neither --event-time nor --slack")
	case c.Create && c.Upsert && len(c.Key) == 0:
		return errors.New("--upsert with --create needs --key")
	}
	return nil
}

func isSameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

func (c *loadCommand) Run(ctx context.Context) error {
	source, err := c.source()
	if err != nil {
		return err
	}
	conn, err := c.connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	layout := tabular.Options{Format: c.Format, HeaderLine: c.HeaderLine, NoHeader: c.NoHeader, SkipLines: c.SkipLines, PadRows: c.PadRows, KeepTotals: c.KeepTotals}
	if c.Delimiter != "" {
		layout.Delimiter, _ = utf8.DecodeRuneInString(c.Delimiter)
	}
	options := &load.Options{
		Options: layout, Relation: c.Stream, Create: c.Create, DryRun: c.DryRun, Upsert: c.Upsert, Key: c.Key, Replay: c.Replay,
		Encoding: c.Encoding, Decimal: c.Decimal, DateOrder: c.DateOrder, Epoch: c.Epoch, TimeZone: c.TimeZone, RepeatedHour: c.RepeatedHour,
		EventTime: c.EventTime, Slack: c.Slack, Types: c.Type, Rename: c.Rename, Null: c.Null, Ignore: c.Ignore,
		Clock: clock.System{}, Out: stdout, Err: stderr,
	}
	if c.Rejects != "" {
		options.Rejects = c.setAside
	}
	rows, err := load.Run(ctx, conn, source, options)
	if !c.DryRun && (err == nil || rows > 0) {
		fmt.Fprintf(stderr, "Rows loaded into %s: %d\n", c.Stream, rows)
	}
	return err
}

// setAside adds a record to the file of rejects, below the header if it is the first. The file is opened
// each time, so it can be moved away while a pipe is being loaded.
func (c *loadCommand) setAside(header, record []byte) error {
	file, err := os.OpenFile(c.Rejects, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && info.Size() == 0 {
		record = slices.Concat(header, record)
	}
	_, err = file.Write(record)
	return errors.Join(err, file.Close())
}

func (c *loadCommand) source() (_ load.Source, err error) {
	file := os.Stdin
	if c.File != "-" {
		if file, err = os.Open(c.File); err != nil {
			return load.Source{}, err
		}
	}
	info, err := file.Stat()
	if err != nil {
		return load.Source{}, err
	}
	if !info.Mode().IsRegular() {
		return load.Source{IsPipe: true, Open: func() (io.ReadCloser, error) { return file, nil }}, nil
	}
	// Each pass reads the same bytes, even of a file that is growing.
	return load.Source{File: io.NewSectionReader(file, 0, info.Size()), Open: func() (io.ReadCloser, error) { return withProgress(io.NewSectionReader(file, 0, info.Size())), nil }}, nil
}

func withProgress(contents *io.SectionReader) io.ReadCloser {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return io.NopCloser(contents)
	}
	bar := progressbar.NewOptions64(contents.Size(), progressbar.OptionSetWriter(os.Stderr), progressbar.OptionShowBytes(true),
		progressbar.OptionClearOnFinish(), progressbar.OptionThrottle(100e6))
	reader := progressbar.NewReader(contents, bar)
	return &reader
}
