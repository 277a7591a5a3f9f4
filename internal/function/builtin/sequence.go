package builtin

import (
	"slices"

	"aurora-sql/graph/expr"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/types"
)

// Sequences is the sequences as one session or connector may use them, by their OIDs.
type Sequences interface {
	Next(oid uint32) (int64, error)
	// NextIdentity is Next for an identity column, whose writer needs no privilege on the sequence.
	NextIdentity(oid uint32) (int64, error)
	Set(oid uint32, value int64, called bool) error
	// Current and Last give what the caller itself has last drawn, from one sequence or from any.
	Current(oid uint32) (int64, error)
	Last() (int64, error)
	// Counted gives how far a sequence has counted for all its callers.
	Counted(oid uint32) (last int64, called bool, err error)
}

// NextIdentityName names the function that gives an identity column its default. SQL cannot call it.
const NextIdentityName = "NEXT_IDENTITY"

var sequenceNames = []string{"nextval", NextIdentityName, "setval", "currval", "lastval", "pg_sequence_last_value"}

// UsesSequence reports whether a node is a call that reads or changes a sequence, and so needs Env.Sequences.
func UsesSequence(node *expr.Expr) bool {
	return node.Op == expr.Call && slices.Contains(sequenceNames, node.Name)
}

func sequenceFunctions() []function {
	const bigint, regclass = types.Int8, types.RegClass
	list := []function{
		def("nextval", bigint, ofSequence(Sequences.Next), regclass),
		def(NextIdentityName, bigint, ofSequence(Sequences.NextIdentity), regclass),
		def("currval", bigint, ofSequence(Sequences.Current), regclass),
		def("pg_sequence_last_value", bigint, ofSequence(lastValue), regclass),
		def("lastval", bigint, kernel(lastDrawn)),
		def("setval", bigint, kernel(setValue), regclass, bigint),
		def("setval", bigint, kernel(setValue), regclass, bigint, types.Bool),
	}
	for i, f := range list {
		list[i] = f.inSession().volatile()
	}
	return list
}

func ofSequence(get func(Sequences, uint32) (int64, error)) kernel {
	return func(c *Call) {
		eachRow(c, func(row int) (int64, error) { return get(c.env.Sequences, codec.ReferenceOID(c.args[0].TextAt(row))) })
	}
}

func lastValue(sequences Sequences, oid uint32) (int64, error) {
	last, called, err := sequences.Counted(oid)
	if err == nil && !called {
		return 0, errNull
	}
	return last, err
}

func lastDrawn(c *Call) {
	eachRow(c, func(int) (int64, error) { return c.env.Sequences.Last() })
}

func setValue(c *Call) {
	eachRow(c, func(row int) (int64, error) {
		value, called := c.args[1].IntAt(row), len(c.args) < 3 || c.args[2].IntAt(row) != 0
		return value, c.env.Sequences.Set(codec.ReferenceOID(c.args[0].TextAt(row)), value, called)
	})
}
