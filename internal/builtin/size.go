package builtin

import (
	"fmt"
	"math/big"
	"slices"

	"aurora-sql/internal/codec"
	"aurora-sql/internal/sqlerr"
	"aurora-sql/internal/types"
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
	units, halves := []string{"kB", "MB", "GB", "TB", "PB"}, new(big.Int).Quo(size, big.NewInt(512))
	for ; len(units) > 1 && halves.CmpAbs(big.NewInt(2*unitLimit-1)) >= 0; units = units[1:] {
		halves.Quo(halves, big.NewInt(1024))
	}
	halves.Add(halves, big.NewInt(int64(size.Sign())))
	return fmt.Appendf(dst, "%d %s", halves.Quo(halves, big.NewInt(2)), units[0])
}
