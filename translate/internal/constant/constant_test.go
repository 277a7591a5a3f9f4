package constant_test

import (
	"fmt"
	"testing"

	"aurora-sql/internal/value/types"
	"aurora-sql/translate/internal/constant"
	"aurora-sql/translate/internal/fixture"
)

func TestPositiveDuration(t *testing.T) {
	for _, c := range []struct {
		sql  string
		time types.Kind
		want string
	}{
		{"'1 day 1 second'", types.Timestamptz, "86401000000"},
		{"2 * 30", types.Int8, "60"},
		{"60", types.Timestamptz, "SIZE must be of type interval, not integer"},
		{"'1 month'", types.Timestamptz, "SIZE cannot be in months or years, whose lengths vary"},
		{"'20000000 days'", types.Timestamptz, "SIZE is too long"},
		{"0", types.Int8, "SIZE must be greater than zero"},
		{"NULL", types.Int8, "SIZE must not be null"},
		{"v", types.Int8, "SIZE must not contain variables"},
	} {
		f := fixture.New(t, fixture.Once)
		f.Scan("s")
		got := constant.NewEvaluator(f.Report, f.Typer, f.Binder()).PositiveDuration(constant.Named(fixture.Expression(t, c.sql), "SIZE"), c.time)
		f.Want(c.sql, fmt.Sprint(got), c.want)
	}
}

func TestARetentionMayHaveMonths(t *testing.T) {
	for sql, want := range map[string]string{"'1 year 1 second'": "12 1000000", "'1 month -1 day'": "retention must not be negative"} {
		f := fixture.New(t, fixture.Once)
		period := constant.NewEvaluator(f.Report, f.Typer, f.Binder()).Retention(constant.Named(fixture.Expression(t, sql), "retention"))
		f.Want(sql, fmt.Sprint(period.Months, period.Micros), want)
	}
}
