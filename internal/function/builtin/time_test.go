package builtin_test

import (
	"os"
	"strings"
	"testing"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/datetime"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

// Each line of the file is "zone | function | type literal | … => answer", where the answer is the
// value or the SQLSTATE that PostgreSQL 15 gave. The function "in" only reads its literal.
func TestTimeAnswersMatchPostgreSQL(t *testing.T) {
	file, err := os.ReadFile("testdata/time.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(file)) {
		checkTimeCall(t, strings.TrimSuffix(line, "\n"))
	}
}

func TestTimeFunctionsWithoutARecordedAnswer(t *testing.T) {
	for _, line := range []string{
		"UTC | now => [2026-03-01 23:30:00+00]",
		"Asia/Tokyo | current_date => [2026-03-02]",
		"Asia/Tokyo | localtimestamp => [2026-03-02 08:30:00]",
		"UTC | age | timestamp 2025-01-01 => [1 year 2 mons]",
		"UTC | time_bucket | interval 5 min | timestamp 1969-12-31 23:59 => [1969-12-31 23:55:00]",
		"UTC | time_bucket | interval 1 week | date 2026-03-01 => [2026-02-23]",
		"UTC | time_bucket | interval 3 months | timestamp 1999-12-31 => [1999-10-01 00:00:00]",
		"UTC | time_bucket | interval 1 hour | timestamp 2026-03-01 10:10 | interval 15 min => [2026-03-01 09:15:00]",
		"Asia/Tokyo | time_bucket | interval 1 day | timestamptz 2026-03-01 08:00 => [2026-02-28 09:00:00+09]",
		"UTC | time_bucket | interval 1 day | timestamptz 2026-03-29 12:00 | text Europe/Berlin => [2026-03-28 23:00:00+00]",
		"UTC | time_bucket | interval 1 month 1 day | timestamp 2026-03-01 => 0A000",
		"UTC | time_bucket | interval 0 | timestamp 2026-03-01 => 22023",
		"UTC | time_bucket | int4 10 | int4 -1 | int4 3 => [-7]",
		"UTC | time_bucket | int2 10 | int2 -32768 => 22008",
	} {
		checkTimeCall(t, line)
	}
}

func checkTimeCall(t *testing.T, line string) {
	t.Helper()
	call, want, _ := strings.Cut(line, " => ")
	got, err := runTimeCall(strings.Split(call, " | "))
	if err != nil {
		got = string(sqlerr.From(err).Code)
	}
	if got != want {
		t.Errorf("%s, but got %s", line, got)
	}
}

func runTimeCall(words []string) (string, error) {
	zone, err := datetime.LoadZone(words[0])
	if err != nil {
		return "", err
	}
	call, err := bindTimeCall(zone, words[1], words[2:], 1)
	if err != nil {
		return "", err
	}
	if failures := call.Run(1, nil); len(failures) > 0 {
		return "", failures[0].Err
	}
	if call.Result().IsNull(0) {
		return "NULL", nil
	}
	return "[" + codec.Format(call.Result().Value(0), zone) + "]", nil
}

// bindTimeCall makes constants of strings, and columns of so many rows of all other literals.
func bindTimeCall(zone *datetime.Zone, name string, literals []string, rows int) (*builtin.Call, error) {
	var (
		args     []*expr.Expr
		argTypes []types.Type
		operands []*builtin.Operand
	)
	for i, literal := range literals {
		typeName, text, _ := strings.Cut(literal, " ")
		kind, _ := types.ByName(typeName)
		value, err := codec.Parse(kind.Type(), text, zone)
		if err != nil {
			return nil, err
		}
		operand := &builtin.Operand{Vector: train.NewVector(kind.Type()), Constant: kind == types.Text}
		for operand.AppendValue(value); !operand.Constant && operand.Len() < rows; {
			operand.AppendValue(value)
		}
		args, argTypes, operands = append(args, expr.NewColumn(i, kind.Type())), append(argTypes, kind.Type()), append(operands, operand)
	}
	env := &builtin.Env{Zone: zone, Now: 9556*datetime.Day + 23*datetime.Hour + 30*datetime.Minute}
	if target, ok := types.ByName(strings.TrimPrefix(name, "::")); ok && name[0] == ':' {
		return builtin.Bind(&expr.Expr{Op: expr.Cast, Type: target.Type(), Args: args}, operands, env)
	}
	if name == "in" {
		name = "greatest"
	}
	signature, err := builtin.Resolve(name, argTypes)
	if err != nil {
		return nil, err
	}
	return builtin.Bind(expr.NewCall(name, signature.Result, args...), operands, env)
}

func BenchmarkTimeFunctions(b *testing.B) {
	const instant = "timestamptz 2026-03-01 10:00:00.123"
	for name, literals := range map[string][]string{
		"to_char":    {instant, "text YYYY-MM-DD"},
		"extract":    {"text hour", instant},
		"date_trunc": {"text minute", instant},
		"+":          {instant, "interval 5 seconds"},
	} {
		b.Run(name, func(b *testing.B) {
			call, err := bindTimeCall(nil, name, literals, train.TargetRows)
			if err != nil {
				b.Fatal(err)
			}
			b.ReportAllocs()
			for b.Loop() {
				call.Run(train.TargetRows, nil)
			}
		})
	}
}
