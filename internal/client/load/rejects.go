package load

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/client/tabular"
	"aurora-sql/internal/value/codec"
)

// canReject reports whether err concerns only one record, and the user has asked for such records to be set aside.
func (o *Options) canReject(err error) bool {
	_, isBad := errors.AsType[tabular.BadRecord](err)
	return isBad && o.Rejects != nil
}

// reject sets a record aside as it was written, so that it can be corrected and loaded later.
func (s *sender) reject(raw []byte, cause error) error {
	s.rejected++
	s.note("Set aside: %v", cause)
	if s.DryRun {
		return nil
	}
	if !bytes.HasSuffix(raw, []byte("\n")) && !bytes.HasSuffix(raw, []byte("\r")) {
		raw = append(bytes.Clone(raw), '\n')
	}
	if err := s.Rejects(s.layout.Header(), raw); err != nil {
		return fmt.Errorf("cannot write to --rejects: %w", err)
	}
	return nil
}

// findRequired asks which columns refuse NULL.
func (s *sender) findRequired(ctx context.Context) (err error) {
	s.required, err = s.columnNames(ctx, "SELECT attname FROM pg_attribute WHERE attrelid = $1 AND attnotnull")
	return err
}

// columnNames runs a query whose parameter is the relation's OID.
func (j *job) columnNames(ctx context.Context, query string) ([]string, error) {
	result := j.conn.ExecParams(ctx, query, [][]byte{fmt.Append(nil, j.existing[0].TableOID)}, nil, nil, nil).Read()
	return lists.Map(result.Rows, func(row [][]byte) string { return string(row[0]) }), result.Err
}

// validate parses a value as the server will, because an error on the server would end the COPY, and with it the load.
func (s *sender) validate(f field, value string, isNull bool) error {
	if isNull {
		if slices.Contains(s.required, f.name) {
			return fmt.Errorf("is no value, and column %s needs one", f.name)
		}
		return nil
	}
	if _, err := codec.Parse(f.sqlType, value, s.survey.zone); err != nil {
		return fmt.Errorf("does not fit: %s", sqlerr.From(err).Message)
	}
	return nil
}
