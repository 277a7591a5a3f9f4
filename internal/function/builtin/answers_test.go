package builtin_test

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// The files hold what PostgreSQL 15 answered; record_test.go writes them. Fields are separated by tabs.
const (
	// A heading has a name, the types of its arguments and that of its result. Each line below it
	// has arguments, and then the result or the error. The name :: is a cast.
	callsFile = "testdata/calls.tsv"
	// A line has a name, the types of its arguments but the last, and for each of allKinds as the
	// last, the type of the result or a SQLSTATE.
	overloadsFile = "testdata/overloads.tsv"
)

var allKinds = []types.Kind{
	types.Unknown, types.Bool, types.Int2, types.Int4, types.Int8, types.Float4, types.Float8, types.Numeric, types.Text, types.Varchar,
}

var modifiedTypes = map[string]types.Type{
	"numeric(4,2)": types.NumericOf(4, 2), "numeric(3,-1)": types.NumericOf(3, -1), "varchar(2)": types.VarcharOf(2),
	"char(3)": types.Bpchar.WithLength(3),
}

func namedTypes(names []string) []types.Type {
	var list []types.Type
	for _, name := range names {
		t, modified := modifiedTypes[name]
		if !modified {
			t.Kind, _ = types.ByName(name)
		}
		list = append(list, t)
	}
	return list
}

func isOperator(name string) bool { return name[0] < 'a' || name[0] > 'z' }

func resolveEither(name string, args []types.Type) (builtin.Signature, error) {
	if isOperator(name) {
		return builtin.ResolveOperator(name, args)
	}
	return builtin.Resolve(name, args)
}

func readLines(t *testing.T, path string) (lines [][]string) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		lines = append(lines, strings.Split(strings.TrimSuffix(line, "\n"), "\t"))
	}
	return lines
}

func TestOverloadsAreThoseOfPostgreSQL(t *testing.T) {
	for _, line := range readLines(t, overloadsFile) {
		name, leading, answers := line[0], namedTypes(strings.Fields(line[1])), line[2:]
		for i, last := range allKinds {
			args := append(slices.Clone(leading), last.Type())
			signature, err := resolveEither(name, args)
			got := signature.Result.ShortName()
			if err != nil {
				got = string(sqlerr.From(err).Code)
			}
			if got != answers[i] && answers[i] != foreignType {
				t.Errorf("%s%v is %s, want %s", name, args, got, answers[i])
			}
		}
	}
}

// recordedCall is a heading of callsFile and the lines below it.
type recordedCall struct {
	name    string
	args    []types.Type
	result  types.Type
	rows    [][]train.Value
	answers []string
}

func readCalls(t *testing.T) (calls []*recordedCall) {
	t.Helper()
	for _, line := range readLines(t, callsFile) {
		fields, last := line[1:len(line)-1], line[len(line)-1:]
		if line[0] != "" {
			calls = append(calls, &recordedCall{name: line[0], args: namedTypes(fields), result: namedTypes(last)[0]})
			continue
		}
		call := calls[len(calls)-1]
		row := make([]train.Value, len(fields))
		for i, field := range fields {
			row[i] = train.Null(call.args[i])
			if text, err := strconv.Unquote(field); err == nil {
				if row[i], err = codec.Parse(call.args[i], text, nil); err != nil {
					t.Fatal(err)
				}
			}
		}
		call.rows, call.answers = append(call.rows, row), append(call.answers, last[0])
	}
	return calls
}

// check computes the rows from start up to end as one train. An argument whose bit is set in
// constants is given as a constant.
func (c *recordedCall) check(t *testing.T, start, end int, constants uint) {
	t.Helper()
	e := &expr.Expr{Op: expr.Cast, Type: c.result}
	if c.name != "::" {
		e = expr.NewCall(c.name, c.result)
	}
	for i, arg := range c.args {
		if e.Args = append(e.Args, expr.NewColumn(i, arg)); constants>>i&1 != 0 {
			e.Args[i] = expr.NewConst(c.rows[start][i])
		}
	}
	program, err := eval.Compile([]*expr.Expr{e}, &eval.Env{})
	if err != nil {
		t.Fatalf("%s%v: %v", c.name, c.args, err)
	}
	in := train.New(c.args)
	for _, row := range c.rows[start:end] {
		in.AppendValues(row...)
	}
	for i, got := range outcomesOf(program.Run(in)) {
		if want := c.answers[start+i]; got != want {
			var args []string
			for _, value := range c.rows[start+i] {
				args = append(args, codec.Format(value, nil))
			}
			t.Errorf("%s%v of %q with constants %b is %s, want %s", c.name, c.args, args, constants, got, want)
		}
	}
}

func outcomesOf(columns []*train.Vector, failures []eval.RowError) []string {
	outcomes := slices.Repeat([]string{"NULL"}, columns[0].Len())
	for row := range outcomes {
		if !columns[0].IsNull(row) {
			outcomes[row] = strconv.Quote(codec.Format(columns[0].Value(row), nil))
		}
	}
	for _, failure := range failures {
		outcomes[failure.Row] = string(sqlerr.From(failure.Err).Code) + " " + strconv.Quote(failure.Err.Error())
	}
	return outcomes
}

func TestAnswersAreThoseOfPostgreSQL(t *testing.T) {
	for _, call := range readCalls(t) {
		call.check(t, 0, len(call.rows), 0)
	}
}

func TestConstantArgumentsChangeNoAnswer(t *testing.T) {
	for _, call := range readCalls(t) {
		for row := range call.rows {
			for _, constants := range []uint{0, 1, ^uint(1), ^uint(0)} {
				call.check(t, row, row+1, constants)
			}
		}
	}
}
