package builtin

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/decimal"
	"aurora-sql/internal/value/types"
)

func sizeFunctions() []function {
	return []function{
		def("pg_relation_size", types.Int8, relationSize(true), types.RegClass),
		def("pg_relation_size", types.Int8, relationSize(true), types.RegClass, text),
		def("pg_table_size", types.Int8, relationSize(true), types.RegClass),
		def("pg_total_relation_size", types.Int8, relationSize(true), types.RegClass),
		def("pg_indexes_size", types.Int8, relationSize(false), types.RegClass), // they are in memory
		def("pg_database_size", types.Int8, kernel(databaseSize), types.Name),
		def("pg_database_size", types.Int8, kernel(databaseSize), types.OID),
		def("pg_tablespace_size", types.Int8, kernel(tablespaceSize), types.OID),
	}
}

func prettySizeFunctions() []function {
	return []function{
		def("pg_size_pretty", text, unaryText(func(dst []byte, n int64) ([]byte, error) { return appendSize(dst, big.NewInt(n)), nil }), types.Int8),
		def("pg_size_pretty", text, unaryText(numericSize), types.Numeric),
		def("pg_size_bytes", types.Int8, unary(sizeInBytes), text),
		def("pg_column_size", types.Int4, kernel(columnSize), AnyKind),
	}
}

func relationSize(onDisk bool) kernel {
	return func(c *Call) {
		catalog := c.env.Session.Catalog()
		eachRow(c, func(row int) (int64, error) {
			fork := "main"
			if len(c.args) > 1 {
				fork = string(c.args[1].TextAt(row))
			}
			if !slices.Contains([]string{"main", "fsm", "vm", "init"}, fork) {
				return 0, sqlerr.New(sqlerr.InvalidParameterValue, "invalid fork name").WithHint(`Valid fork names are "main", "fsm", "vm", and "init".`)
			}
			size, ok := catalog.RelationSize(codec.ReferenceOID(c.args[0].TextAt(row)))
			return size * truth(onDisk && fork == "main"), nullUnless(ok, nil)
		})
	}
}

func databaseSize(c *Call) {
	catalog := c.env.Session.Catalog()
	eachRow(c, func(row int) (int64, error) {
		size, ok, err := catalog.DatabaseSize(*c.args[0].keyAt(row))
		return size, nullUnless(ok, err)
	})
}

// DefaultTablespace is the OID of the one tablespace, which holds the one database.
const DefaultTablespace = 1663

func tablespaceSize(c *Call) {
	catalog, database := c.env.Session.Catalog(), Key{Name: c.env.Session.Database()}
	eachRow(c, func(row int) (int64, error) {
		size, _, err := catalog.DatabaseSize(database)
		return size, nullUnless(c.args[0].IntAt(row) == DefaultTablespace, err)
	})
}

// columnSize answers for the types whose size does not depend on how PostgreSQL stores a value.
func columnSize(c *Call) {
	kind := c.args[0].Type.Kind
	eachRow(c, func(int) (int64, error) {
		if kind.Size() < 0 {
			return 0, sqlerr.Unsupported("pg_column_size of type %s", kind).WithHint("Values are not stored one by one. octet_length gives the length of a string.")
		}
		return int64(kind.Size()), nil
	})
}

var (
	sizeUnits   = []string{"bytes", "kB", "MB", "GB", "TB", "PB"}
	writtenSize = regexp.MustCompile(`(?s)^\s*([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)\s*(.*?)\s*$`)
)

func sizeInBytes(written []byte) (int64, error) {
	invalid := sqlerr.New(sqlerr.InvalidParameterValue, `invalid size: "%s"`, written)
	parts := writtenSize.FindSubmatch(written)
	if parts == nil {
		return 0, invalid
	}
	size, err := decimal.Parse(parts[1])
	if err != nil {
		return 0, err
	}
	power := slices.IndexFunc(sizeUnits, func(unit string) bool { return len(parts[2]) == 0 || strings.EqualFold(unit, string(parts[2])) })
	if power < 0 {
		return 0, invalid.WithDetail(`Invalid size unit: "%s".`, parts[2]).WithHint("Valid units are %s.", strings.Join(sizeUnits, ", "))
	}
	if size, err = size.Mul(decimal.FromInt(1 << (10 * power))); err != nil {
		return 0, err
	}
	n, fits := size.Int64()
	return widthOf(types.Int8).fitIf(fits, n)
}

// unitLimit is the number of one unit from which a size is shown in the next.
const unitLimit = 10 * 1024

func numericSize(dst []byte, size number) ([]byte, error) {
	written := size.AppendText(nil)
	exact, finite := new(big.Rat).SetString(string(written))
	if !finite {
		if size.IsNaN() {
			return append(dst, "NaN PB"...), nil
		}
		return fmt.Appendf(dst, "%s PB", written), nil
	}
	whole := new(big.Int).Quo(exact.Num(), exact.Denom())
	if whole.CmpAbs(big.NewInt(unitLimit)) < 0 {
		return fmt.Appendf(dst, "%s bytes", written), nil
	}
	return appendSize(dst, whole), nil
}

// appendSize counts in halves of a unit, so as to round half away from zero.
func appendSize(dst []byte, size *big.Int) []byte {
	if size.CmpAbs(big.NewInt(unitLimit)) < 0 {
		return fmt.Appendf(dst, "%d bytes", size)
	}
	units, halves := sizeUnits[1:], new(big.Int).Quo(size, big.NewInt(512))
	for ; len(units) > 1 && halves.CmpAbs(big.NewInt(2*unitLimit-1)) >= 0; units = units[1:] {
		halves.Quo(halves, big.NewInt(1024))
	}
	halves.Add(halves, big.NewInt(int64(size.Sign())))
	return fmt.Appendf(dst, "%d %s", halves.Quo(halves, big.NewInt(2)), units[0])
}
