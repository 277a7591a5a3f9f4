package portal

import (
	"context"
	"slices"

	"aurora-sql/internal/backend/session/result"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
)

// Command is a compiled statement that has had no effect yet. It has Open if it returns rows, and Run if
// it does not. The command of an empty text has neither, and no Statement.
type Command struct {
	Statement sqlfront.Statement

	Open      func(ctx context.Context) (result.Source, error)
	Columns   []result.Column
	Verb      string // the command tag, without the count of rows
	Uncounted bool   // the tag has no count

	Run func(ctx context.Context) (tag string, err error)
}

// Action returns a command with no rows and a fixed tag.
func Action(tag string, run func(context.Context) error) *Command {
	return &Command{Run: func(ctx context.Context) (string, error) { return tag, run(ctx) }}
}

// Text returns a command that gives a few rows of text, in columns of the given names.
func Text(tag string, names []string, produce func(context.Context) ([][]string, error)) *Command {
	columns := make([]result.Column, len(names))
	for i, name := range names {
		columns[i] = result.Column{Name: name, Type: types.Text.Type()}
	}
	return &Command{Columns: columns, Verb: tag, Uncounted: true, Open: func(ctx context.Context) (result.Source, error) {
		lines, err := produce(ctx)
		if err != nil {
			return nil, err
		}
		t := train.New(slices.Repeat([]types.Type{types.Text.Type()}, len(names)))
		for _, line := range lines {
			for i, text := range line {
				t.Columns[i].AppendText([]byte(text))
			}
		}
		t.Len = len(lines)
		return result.Materialized(t), nil
	}}
}
