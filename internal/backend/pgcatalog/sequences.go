package pgcatalog

import (
	"strconv"

	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/graph"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/value/codec"
	"aurora-sql/internal/value/train"
	"aurora-sql/internal/value/types"
	"aurora-sql/sqlfront"
)

// Count is how far a sequence has counted.
type Count struct {
	Last, Reserved int64
	Called         bool
}

// ofSequence makes a field of a sequence's definition.
func ofSequence(get func(*catalog.SequenceDefinition) any) func(*Catalog, *class) any {
	return func(_ *Catalog, r *class) any { return get(r.relation.Sequence) }
}

// sequenceNumbers gives the columns for a sequence's start, increment, least and greatest value, under some names.
func sequenceNumbers[T any](of func(*Catalog, T) *catalog.SequenceDefinition, show func(int64) any, names ...string) fields[T] {
	f := fields[T]{}
	for i, name := range names {
		f[name] = func(c *Catalog, thing T) any {
			d := of(c, thing)
			if d == nil {
				return nil
			}
			return show([]int64{d.Start, d.Increment, d.Min, d.Max}[i])
		}
	}
	return f
}

func sequenceOf(_ *Catalog, r *class) *catalog.SequenceDefinition { return r.relation.Sequence }
func asNumber(n int64) any                                        { return n }
func asDigits(n int64) any                                        { return strconv.FormatInt(n, 10) }

func sequenceSources() map[string]source {
	cache := ofSequence(func(d *catalog.SequenceDefinition) any { return d.Cache })
	cycle := ofSequence(func(d *catalog.SequenceDefinition) any { return d.Cycle })
	return map[string]source{
		"pg_sequence": list(classesOfKind(sequenceKind), sequenceNumbers(sequenceOf, asNumber, "seqstart", "seqincrement", "seqmin", "seqmax").plus(fields[*class]{
			"seqrelid": classNumber, "seqcache": cache, "seqcycle": cycle,
			"seqtypid": ofSequence(func(d *catalog.SequenceDefinition) any { return d.Type.OID() }),
		})),
		"pg_sequences": list(where(classesOfKind(sequenceKind), isNotOthers), sequenceNumbers(sequenceOf, asNumber, "start_value", "increment_by", "min_value", "max_value").plus(fields[*class]{
			"schemaname": classSchema, "sequencename": className, "sequenceowner": classOwnerName, "cache_size": cache, "cycle": cycle,
			"data_type": ofSequence(func(d *catalog.SequenceDefinition) any {
				return string(codec.AppendReference(nil, d.Type.OID(), d.Type.String()))
			}),
			"last_value": func(c *Catalog, r *class) any {
				held, _ := c.policy.Held(c.Role, r.object())
				count := c.Session.Count(r.relation)
				return when(count.Last, count.Called && held&(access.Select|access.Usage) != 0)
			},
		})),
	}
}

func standardSequenceSources() map[string]source {
	standalone := where(classesOfKind(sequenceKind), func(c *Catalog, r *class) bool {
		held, options := c.policy.Held(c.Role, r.object())
		return held|options != 0 && isNotOthers(c, r) && !c.Snapshot.IsIdentitySequence(r.relation)
	})
	numbers := sequenceNumbers(sequenceOf, asDigits, "start_value", "increment", "minimum_value", "maximum_value")
	return map[string]source{"sequences": list(standalone, naming("sequence", itself).plus(numbers).plus(fields[*class]{
		"data_type":         ofSequence(func(d *catalog.SequenceDefinition) any { return d.Type.String() }),
		"numeric_precision": ofSequence(func(d *catalog.SequenceDefinition) any { return 8 * d.Type.Size() }),
		"cycle_option":      ofSequence(func(d *catalog.SequenceDefinition) any { return yesOrNo(d.Cycle) }),
	}).with(constants{"numeric_precision_radix": 2, "numeric_scale": 0}))}
}

// identityFields are those of information_schema.columns.
func identityFields() fields[attribute] {
	of := func(c *Catalog, a attribute) *catalog.SequenceDefinition {
		if a.Identity == nil {
			return nil
		}
		return c.Snapshot.ByID(a.Identity.Sequence).Sequence
	}
	return sequenceNumbers(of, asDigits, "identity_start", "identity_increment", "identity_minimum", "identity_maximum").plus(fields[attribute]{
		"is_identity":    func(_ *Catalog, a attribute) any { return yesOrNo(a.Identity != nil) },
		"identity_cycle": func(c *Catalog, a attribute) any { return yesOrNo(a.Identity != nil && of(c, a).Cycle) },
		"identity_generation": func(_ *Catalog, a attribute) any {
			return when(choose(a.IsIdentityAlways(), "ALWAYS", "BY DEFAULT"), a.Identity != nil)
		},
	})
}

func attributeIdentity(_ *Catalog, a attribute) any {
	return choose(a.Identity == nil, "", choose(a.IsIdentityAlways(), "a", "d"))
}

// readSequence gives the one row that a sequence has.
func (c *Catalog) readSequence(scan *graph.System) []*train.Train {
	sequence := c.Snapshot.ByID(scan.Sequence)
	if sequence == nil {
		return nil
	}
	count := c.Session.Count(sequence)
	row := fixedRows(constants{"last_value": count.Last, "log_cnt": count.Reserved, "is_called": count.Called})
	return row.read(c, &class{columns: sequence.Columns}, scan.Columns)
}

// SerialSequence implements builtin.Catalog.
func (c *Catalog) SerialSequence(table, column string) (name string, ok bool, err error) {
	oid, err := c.Find(types.RegClass, table)
	if err != nil {
		return "", false, err
	}
	r := c.class(oid)
	at := (&catalog.Relation{Columns: r.columns}).ColumnIndex(column)
	if at < 0 {
		return "", false, sqlerr.New(sqlerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, column, r.name)
	} else if !r.isOwn() {
		return "", false, nil
	}
	for _, sequence := range c.Snapshot.OwnedSequences(r.relation, at) {
		return sqlfront.QuoteName(sequence.Schema, sequence.Name), true, nil
	}
	return "", false, nil
}
