package differential

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"aurora-sql/conformance/differential/script"
	"aurora-sql/internal/base/lists"
)

const success = "success"

// code is the SQLSTATE, or a word for an outcome that has none.
func (o outcome) code() string {
	if refusal, ok := errors.AsType[*pgconn.PgError](o.err); ok {
		return refusal.Code
	}
	if o.err != nil {
		return "no answer"
	}
	return success
}

// blamesRow reports whether a statement has failed on the values of some row.
func (o outcome) blamesRow() bool {
	class := o.code()[:2]
	return class == "21" || class == "22" || class == "23" || class == "44" || o.code() == "0A000" && strings.Contains(o.err.Error(), "cannot convert")
}

// blamesClient reports whether a statement has failed for something that is wrong with it.
func (o outcome) blamesClient() bool {
	return slices.Contains([]string{"0A", "21", "22", "23", "2B", "42", "44", "55"}, o.code()[:2])
}

// portable gives all types that a script has created the same OID.
func (r result) portable() result {
	const firstUserOID = 16384
	return result{lists.Map(r.types, func(oid uint32) uint32 { return min(oid, firstUserOID) }), r.rows}
}

// isRefusedOnlyThere picks out the failures of PostgreSQL that we need not share. Our server is not sent those statements.
func isRefusedOnlyThere(step script.Step, want outcome) bool {
	switch want.code() {
	case "23505":
		return step.Transient
	case "23503":
		return step.Orphans
	case "55P04", "55006": // an enum's label is not yet committed, or a table has pending triggers
		return true
	case "42P16": // here a view that is replaced may have other columns
		return strings.HasPrefix(step.SQL, "CREATE OR REPLACE VIEW")
	case "2BP01": // PostgreSQL cannot retype a column that a referenced key only INCLUDEs
		return strings.HasPrefix(step.SQL, "ALTER TABLE") && !strings.Contains(step.SQL, "DROP")
	case "XX000": // an internal error, as for a prepared statement whose parameter's type has been dropped
		return true
	}
	return false
}

func compareOutcomes(step script.Step, got, want outcome) error {
	const nameTaken = "42P07" // which we find out first, and PostgreSQL last
	verb, _, _ := strings.Cut(step.SQL, " ")
	switch {
	case step.AnyRow && got.blamesRow() && want.blamesRow():
		return nil
	case (step.AnyError || got.code() == nameTaken) && got.blamesClient() && want.blamesClient():
		return nil
	case got.code() != want.code():
		return fmt.Errorf("%s gives %s, not %s\ngot %v\nwant %v", verb, got.code(), want.code(), got.err, want.err) //nolint:errorlint // either may be nil
	case want.code() != success:
		return nil
	}
	if fault := compare(got.portable(), want.portable(), step.Ordered); fault != nil {
		return fmt.Errorf("in %s, %w", verb, fault)
	}
	// A materialized view is filled only at COMMIT, so our tag has no count of rows.
	if !slices.Equal(got.tags, want.tags) && !strings.HasPrefix(step.SQL, "CREATE MATERIALIZED VIEW") {
		return fmt.Errorf("the tags of %s differ\ngot %q, want %q", verb, got.tags, want.tags)
	}
	return nil
}
