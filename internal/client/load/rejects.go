package load

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/client/tabular"
	"aurora-sql/internal/value/codec"
)

// canSetAside is true of a fault of one record, if the user has given a place for those.
func (o *Options) canSetAside(err error) bool {
	_, isBad := errors.AsType[tabular.BadRecord](err)
	return isBad && o.Rejects != nil
}

// setAside keeps a record as it was written, so that it can be mended and loaded.
func (s *sender) setAside(raw []byte, cause error) error {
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
func (s *sender) findRequired(ctx context.Context) error {
	const query = "SELECT attname FROM pg_attribute WHERE attrelid = $1 AND attnotnull"
	result := s.conn.ExecParams(ctx, query, [][]byte{fmt.Append(nil, s.existing[0].TableOID)}, nil, nil, nil).Read()
	s.required = map[string]bool{}
	for _, row := range result.Rows {
		s.required[string(row[0])] = true
	}
	return result.Err
}

// vet reads a value as the server will. A refusal by the server would end the COPY, and with it the load.
func (s *sender) vet(f field, value string, isNull bool) error {
	if isNull {
		if s.required[f.name] {
			return fmt.Errorf("is no value, and column %s needs one", f.name)
		}
		return nil
	}
	if _, err := codec.Parse(f.sqlType, value, s.survey.zone); err != nil {
		return fmt.Errorf("does not fit: %s", sqlerr.From(err).Message)
	}
	return nil
}
