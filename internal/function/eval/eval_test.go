package eval

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/function/builtin"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
)

var (
	columnNames = []string{"a", "b", "s"}
	columnTypes = []types.Type{types.Int8.Type(), types.Int8.Type(), types.Text.Type()}

	a, b, s = expr.NewColumn(0, columnTypes[0]), expr.NewColumn(1, columnTypes[1]), expr.NewColumn(2, columnTypes[2])
	null    = expr.NewConst(train.Null(types.Int8.Type()))
)

func integer(n int64) *expr.Expr { return expr.NewConst(train.Int(types.Int8, n)) }
func text(s string) *expr.Expr   { return expr.NewConst(train.Text(s)) }

func convert(op expr.Op, e *expr.Expr, t types.Type) *expr.Expr {
	return &expr.Expr{Op: op, Type: t, Args: []*expr.Expr{e}}
}

// choice builds CASE or COALESCE.
func choice(op expr.Op, args ...*expr.Expr) *expr.Expr {
	return &expr.Expr{Op: op, Type: args[len(args)-1].Type, Args: args}
}

// call resolves a function or operator as the planner does.
func call(name string, args ...*expr.Expr) *expr.Expr {
	var given []types.Type
	for _, arg := range args {
		given = append(given, arg.Type)
	}
	signature, err := builtin.Resolve(name, given)
	if err != nil {
		panic(err)
	}
	for i, t := range signature.Args {
		if t != given[i] {
			args[i] = convert(expr.Assign, args[i], t)
		}
	}
	return expr.NewCall(name, signature.Result, args...)
}

func sql(e *expr.Expr) string {
	return e.Format(columnNames, func(v train.Value) string { return codec.Format(v, nil) })
}

// rowsOf reads rows of a, b and s, such as "1 null x".
func rowsOf(lines ...string) *train.Train {
	t := train.New(columnTypes)
	for _, line := range lines {
		for i, field := range strings.Fields(line) {
			value := train.Value{Type: columnTypes[i], Null: field == "null", Text: field}
			value.Int, _ = strconv.ParseInt(field, 10, 64)
			t.Columns[i].AppendValue(value)
		}
		t.Len++
	}
	return t
}

func mustCompile(t interface{ Fatal(...any) }, env *Env, exprs ...*expr.Expr) *Program {
	p, err := Compile(exprs, env)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// outcomes gives the last column's value, or the SQLSTATE, for each row.
func outcomes(p *Program, in *train.Train) []string {
	columns, failures := p.Run(in)
	last := columns[len(columns)-1]
	list := make([]string, last.Len())
	for row := range list {
		list[row] = codec.Format(last.Value(row), nil)
	}
	for _, failure := range failures {
		list[failure.Row] = strings.TrimPrefix(list[failure.Row], "null") + string(sqlerr.From(failure.Err).Code)
	}
	return list
}

func TestRowsEvaluateOnlyWhatTheyReach(t *testing.T) {
	in := rowsOf("6 2 7", "6 0 x", "null 0 null", "1 null abc")
	ratio, bIsZero := call("/", a, b), call("=", b, integer(0))
	big := call(">", ratio, integer(1))
	for _, c := range []struct {
		e         *expr.Expr
		sql, want string
	}{
		{ratio, "a / b", "3 22012 null null"},
		{choice(expr.Case, bIsZero, null, ratio), "CASE WHEN b = 0 THEN null ELSE a / b END", "3 null null null"},
		{choice(expr.Case, bIsZero, call("/", integer(1), integer(0)), a), "CASE WHEN b = 0 THEN 1 / 0 ELSE a END", "6 22012 22012 1"},
		{choice(expr.Case, bIsZero, text("zero"), s), "CASE WHEN b = 0 THEN zero ELSE s END", "7 zero zero abc"},
		{choice(expr.Coalesce, b, convert(expr.Cast, s, b.Type)), "coalesce(b, s::bigint)", "2 0 0 22P02"},
		{expr.NewTest(expr.Or, bIsZero, big), "b = 0 OR a / b > 1", "t t t null"},
		{expr.NewTest(expr.And, expr.NewTest(expr.Not, bIsZero), big), "NOT (b = 0) AND a / b > 1", "t f f null"},
		{expr.NewTest(expr.And, big, bIsZero), "a / b > 1 AND b = 0", "f 22012 null null"},
		{call("*", call("+", ratio, a), convert(expr.Cast, s, a.Type)), "(a / b + a) * s::bigint", "63 22012 null 22P02"},
		{expr.NewTest(expr.Not, expr.NewTest(expr.IsNull, ratio)), "a / b IS NOT NULL", "t 22012 f f"},
		{expr.NewTest(expr.In, b, integer(9), integer(2), a), "b IN (9, 2, a)", "t f null null"},
		{expr.NewTest(expr.In, s, text("x"), text("7")), "s IN (x, 7)", "t t null f"},
		{expr.NewTest(expr.IsDistinct, a, null), "a IS DISTINCT FROM null", "t t f t"},
		{convert(expr.Assign, s, types.VarcharOf(2)), "s", "7 x null 22001"},
		{call("-", a, call("-", b, call("-", integer(-1)))), "a - (b - -(-1))", "5 7 null null"},
	} {
		got := strings.Join(outcomes(mustCompile(t, &Env{}, c.e), in), " ")
		if got != c.want || sql(c.e) != c.sql {
			t.Errorf("%s gives %s, want %s to give %s", sql(c.e), got, c.sql, c.want)
		}
	}
}

func TestAFailureBlanksEveryComputedColumnForOneTrain(t *testing.T) {
	p := mustCompile(t, &Env{}, a, call("/", a, b), integer(5))
	in := rowsOf("1 0 x", "1 1 x")
	if got := outcomes(p, in); !slices.Equal(got, []string{"22012", "5"}) {
		t.Errorf("got %v", got)
	}
	if columns, _ := p.Run(in); columns[0] != in.Columns[0] {
		t.Error("a bare column is not the input's own")
	}
	if got := outcomes(p, rowsOf("1 1 x")); !slices.Equal(got, []string{"5"}) {
		t.Errorf("the next train gives %v", got)
	}
}

func TestCommonSubexpressionsAreComputedOnce(t *testing.T) {
	p := mustCompile(t, &Env{}, call("+", a, b), call("*", call("+", a, b), call("+", a, b)))
	if len(p.steps) != 2 {
		t.Errorf("got %d steps", len(p.steps))
	}
}

func TestStableValuesFollowTheEnv(t *testing.T) {
	env := &Env{}
	p := mustCompile(t, env, call("now"))
	for rows := range 3 {
		env.Now++
		if columns, _ := p.Run(&train.Train{Len: rows}); !slices.Equal(columns[0].Ints, slices.Repeat([]int64{env.Now}, rows)) {
			t.Errorf("at %d got %v", env.Now, columns[0].Ints)
		}
	}
}

func TestRandomRepeatsHoweverTrainsAreCut(t *testing.T) {
	draw := func(position int64, cuts ...int) (drawn []string) {
		p := mustCompile(t, &Env{Position: position}, call("-", call("random"), call("random")))
		for _, rows := range cuts {
			drawn = append(drawn, outcomes(p, &train.Train{Len: rows})...)
		}
		return drawn
	}
	whole := draw(1, 5)
	if !slices.Equal(whole, draw(1, 2, 0, 3)) || slices.Equal(whole, draw(2, 5)) || slices.Contains(whole, "0") {
		t.Errorf("got %v whole, %v cut and %v at another position", whole, draw(1, 2, 0, 3), draw(2, 5))
	}
}

func TestPredicateLeavesOutNullsAndFailures(t *testing.T) {
	p, err := CompilePredicate(call(">", call("/", a, b), integer(1)), &Env{})
	if err != nil {
		t.Fatal(err)
	}
	in := rowsOf("1 1 x", "4 2 x", "4 0 x", "null 1 x", "9 1 x")
	trueRows, falseRows, failures := p.Split(in)
	if got := fmt.Sprint(trueRows, falseRows, failures); got != "[1 4] [0] [{2 division by zero}]" {
		t.Errorf("got %s", got)
	}
	if rows, _ := p.Select(in); !slices.Equal(rows, []int32{1, 4}) {
		t.Errorf("selected %v", rows)
	}
}

func TestFold(t *testing.T) {
	yes, no, maybe := call("<", integer(1), integer(2)), call(">", integer(1), integer(2)), call("=", a, b)
	bad := call("/", integer(1), integer(0))
	for want, e := range map[string]*expr.Expr{
		"a + 6":                                 call("+", a, call("*", integer(2), integer(3))),
		"a = b":                                 expr.NewTest(expr.And, yes, maybe),
		"t":                                     expr.NewTest(expr.Or, maybe, yes),
		"b":                                     choice(expr.Case, no, bad, yes, b, bad),
		"CASE WHEN a = b THEN 1 / 0 ELSE b END": choice(expr.Case, maybe, bad, b),
		"coalesce(a, 1)":                        choice(expr.Coalesce, null, a, integer(1), bad),
		"random() < 1":                          call("<", call("random"), integer(1)),
		"division by zero":                      call("+", a, bad),
	} {
		folded, err := Fold(e, &Env{})
		got := fmt.Sprint(err)
		if err == nil {
			got = sql(folded)
		}
		if got != want {
			t.Errorf("%s folds to %s, want %s", sql(e), got, want)
		}
	}
}

var workloads = map[string]*expr.Expr{
	"mod":        call("=", call("mod", a, integer(123)), integer(0)),
	"and":        expr.NewTest(expr.And, call(">", a, integer(100)), call("<", b, integer(5))),
	"numeric":    call("*", convert(expr.Cast, text("0.908"), types.Numeric.Type()), a),
	"case":       choice(expr.Case, call("=", b, integer(0)), text("none"), s),
	"in":         expr.NewTest(expr.In, a, integer(1007), integer(1020), integer(2001), integer(2019), integer(2087)),
	"split_part": call("split_part", s, text("/"), convert(expr.Cast, integer(4), types.Int4.Type())),
	"lower":      call("lower", s),
	"replace":    call("replace", s, text("c"), text("")),
	"length":     call("length", s),
	"like":       call("~~", s, text("%item%")),
	"concat":     call("||", s, a),
	"greatest":   call("greatest", a, b),
	"constant":   text("same"),
}

func fullTrain() *train.Train {
	var lines []string
	for row := range train.TargetRows {
		lines = append(lines, fmt.Sprintf("%d %d https://www.example.com/Abc/%d/item.htm?query=1", 7*row, row%10, row))
	}
	return rowsOf(lines...)
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	in := fullTrain()
	for name, e := range workloads {
		p := mustCompile(t, &Env{}, e)
		if allocations := testing.AllocsPerRun(3, func() { p.Run(in) }); allocations > 0 {
			t.Errorf("%s allocates %v times a train", name, allocations)
		}
	}
}

func BenchmarkRun(bench *testing.B) {
	in := fullTrain()
	for name, e := range workloads {
		bench.Run(name, func(bench *testing.B) {
			p := mustCompile(bench, &Env{}, e)
			bench.ReportAllocs()
			for bench.Loop() {
				p.Run(in)
			}
			bench.ReportMetric(float64(bench.Elapsed())/float64(bench.N*in.Len), "ns/row")
		})
	}
}
