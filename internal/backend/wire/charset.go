package wire

import (
	"slices"
	"unicode/utf8"

	"aurora-sql/internal/backend/session/result"
	"aurora-sql/internal/value/charset"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/types"
	"aurora-sql/pgwire"
)

// Sessions know only UTF-8. For a client with another client_encoding, package pgwire converts SQL, names and
// errors. Values are converted in this package, because that takes their types.

// decodeParameters converts the parameters of a Bind to UTF-8.
func (c *connection) decodeParameters(binding *pgwire.Binding) error {
	set := c.client.charset
	if !set.Converts() || !slices.ContainsFunc(binding.Parameters, hasNonASCII) {
		return nil
	}
	declared, _, err := c.Session.DescribeStatement(binding.Statement)
	if err != nil || len(declared) != len(binding.Parameters) {
		return nil //nolint:nilerr // The session's Bind says what is wrong.
	}
	binding.Parameters = slices.Clone(binding.Parameters)
	for i, value := range binding.Parameters {
		if !hasNonASCII(value) {
			continue
		}
		if binding.Parameters[i], err = decodeValue(set, value, declared[i], binding.BinaryParameters[i]); err != nil {
			return err
		}
	}
	return nil
}

func decodeValue(set *charset.Charset, value []byte, t types.Type, binary bool) ([]byte, error) {
	if binary {
		return codec.ConvertBinary(nil, value, t, set.AppendDecoded)
	}
	return set.AppendDecoded(nil, value)
}

func hasNonASCII(value []byte) bool {
	return slices.ContainsFunc(value, func(b byte) bool { return b >= utf8.RuneSelf })
}

// describe gives columns as the client is to see them. It keeps nil, which means that there will be no
// rows, apart from a result whose rows have no columns.
func (c *client) describe(columns []result.Column) ([]pgwire.Column, error) {
	if columns == nil {
		return nil, nil
	}
	described := make([]pgwire.Column, len(columns))
	for i, column := range columns {
		if described[i] = pgwire.Column(column); c.charset.Converts() {
			name, err := c.charset.AppendEncoded(nil, []byte(column.Name))
			if err != nil {
				return nil, err
			}
			described[i].Name = string(name)
		}
	}
	return described, nil
}
