package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"aurora-sql/internal/clock"
	"aurora-sql/internal/load"
	"aurora-sql/internal/tabular"
)

type loadCommand struct {
	Stream string `arg:"" help:"The stream, or a table."`
	File   string `arg:"" optional:"" default:"-" help:"CSV, TSV, JSON or JSON lines, perhaps gzipped. Without one, or with -, standard input."`

	Create bool    `help:"Make the stream if it is missing, with types inferred from the input, and print its DDL."`
	DryRun bool    `help:"Read the input and print any DDL, but change nothing."`
	Replay float64 `placeholder:"SPEED" help:"Send rows at the pace of their times: 1 as recorded, 60 a minute each second."`
	connection

	EventTime string            `group:"With --create" placeholder:"COLUMN" help:"The column that orders the stream, or _time for arrival."`
	Slack     string            `group:"With --create" placeholder:"DURATION" help:"How far out of order rows may come. By default, as far as they do."`
	Type      map[string]string `group:"With --create" placeholder:"COLUMN=TYPE" help:"The type of a column."`

	Format     string            `group:"Where a guess will not do" enum:",csv,tsv,json" default:"" placeholder:"csv|tsv|json" help:"The kind of input."`
	Encoding   string            `group:"Where a guess will not do" placeholder:"NAME" help:"Such as windows-1251 or shift_jis. UTF-8, UTF-16 and Windows-1252 are recognized."`
	Delimiter  string            `group:"Where a guess will not do" placeholder:"CHAR" help:"What stands between fields."`
	HeaderLine int               `group:"Where a guess will not do" placeholder:"N" xor:"header" help:"The line that names the columns."`
	NoHeader   bool              `group:"Where a guess will not do" xor:"header" help:"No line does: the columns are in the stream's order."`
	SkipLines  []int             `group:"Where a guess will not do" placeholder:"N" help:"Lines to leave out."`
	PadRows    bool              `group:"Where a guess will not do" help:"Take the fields that a short line lacks to be empty."`
	KeepTotals bool              `group:"Where a guess will not do" help:"Load a last line that starts with Total."`
	Decimal    string            `group:"Where a guess will not do" enum:",point,comma" default:"" placeholder:"point|comma" help:"What stands before decimals."`
	DateOrder  string            `group:"Where a guess will not do" enum:",dmy,mdy,ymd" default:"" placeholder:"dmy|mdy|ymd" help:"The order in a date such as 01/02/2026."`
	Epoch      string            `group:"Where a guess will not do" enum:",seconds,milliseconds,microseconds,nanoseconds,spreadsheet" default:"" placeholder:"UNIT" help:"What a number in place of a time counts: seconds, milliseconds, microseconds or nanoseconds since 1970, or spreadsheet days."`
	TimeZone   string            `group:"Where a guess will not do" placeholder:"ZONE" help:"That of times with no offset. By default the session's, which is UTC."`
	Null       []string          `group:"Where a guess will not do" sep:"none" placeholder:"TEXT" help:"A value that stands for NULL."`
	Rename     map[string]string `group:"Where a guess will not do" placeholder:"FROM=TO" help:"The stream's name for a column of the input."`
	Ignore     []string          `group:"Where a guess will not do" placeholder:"COLUMN" help:"Columns of the input to leave out."`
}

func (*loadCommand) Help() string {
	return `A file is loaded whole or not at all. The rows of a pipe that stays open are committed as they come.

Examples:

  aurora-sql load --create readings readings.csv
  aurora-sql load --replay 60 trades trades.json.gz
  tail -f events.jsonl | aurora-sql load events`
}

func (c *loadCommand) Validate() error {
	if c.Delimiter == `\t` || c.Delimiter == "tab" {
		c.Delimiter = "\t"
	}
	switch {
	case utf8.RuneCountInString(c.Delimiter) > 1:
		return errors.New("--delimiter takes one character")
	case !(c.Replay >= 0):
		return errors.New("--replay takes a speed greater than zero")
	case !c.Create && (c.EventTime != "" || c.Slack != "" || len(c.Type) > 0):
		return errors.New("--event-time, --slack and --type need --create")
	}
	return nil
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
	rows, err := load.Run(ctx, conn, source, &load.Options{
		Options: layout, Relation: c.Stream, Create: c.Create, DryRun: c.DryRun, Replay: c.Replay,
		Encoding: c.Encoding, Decimal: c.Decimal, DateOrder: c.DateOrder, Epoch: c.Epoch, TimeZone: c.TimeZone,
		EventTime: c.EventTime, Slack: c.Slack, Types: c.Type, Rename: c.Rename, Null: c.Null, Ignore: c.Ignore,
		Clock: clock.System{}, Out: stdout, Err: stderr,
	})
	if !c.DryRun && (err == nil || rows > 0) {
		fmt.Fprintf(stderr, "Rows loaded into %s: %d\n", c.Stream, rows)
	}
	return err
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
	return load.Source{Open: func() (io.ReadCloser, error) { return withProgress(io.NewSectionReader(file, 0, info.Size())), nil }}, nil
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
