package drawing

import (
	"maps"
	"slices"
	"sync"

	"aurora-sql/catalog"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/sqlfront"
	"aurora-sql/translate"
)

// The modes in which rows are typed: over live streams, or over their history. A view or a bare query may be valid only
// over history.
const (
	live = iota
	history
)

// result is the type of the rows at an output port.
type result struct {
	*translate.Rows // in the live mode if they are valid in it, and otherwise over history
	// typeIn works out the type in a mode. It is called at most once for each, and for history only if need be.
	typeIn func(mode int) (*translate.Rows, error)
	rows   [2]*translate.Rows
	errs   [2]error
	size   int    // of what the translator has built for its box, in bytes
	serial uint64 // of its entry in the memo
}

func (r *result) in(mode int) (*translate.Rows, error) {
	if r.rows[mode] == nil && r.errs[mode] == nil {
		r.rows[mode], r.errs[mode] = r.typeIn(mode)
	}
	return r.rows[mode], r.errs[mode]
}

// resolve types the rows in the live mode. If that fails and they need not be live, it types them over history.
func (r *result) resolve(mustBeLive bool) (err error) {
	if r.Rows, err = r.in(live); err != nil && !mustBeLive {
		r.Rows, err = r.in(history)
	}
	return err
}

func (r *result) visible() []translate.Column { return r.Columns[:r.Width] }

func (r *result) hasHidden() bool { return r.Width < len(r.Columns) }

// hidesTime reports whether SELECT * would lose the time column.
func (r *result) hidesTime() bool { return r.Time >= r.Width }

func (r *result) attributes() []Attribute {
	list := []Attribute{}
	for i, c := range r.Columns {
		if c.Name != "" {
			list = append(list, Attribute{Name: c.Name, Type: c.Type.String(), IsTime: c.IsTime && (i < r.Width || i == r.Time), Hidden: i >= r.Width})
		}
	}
	return list
}

// placeholder returns the type of a stream with the given columns, to stand in for an input that has no source.
func (c *checker) placeholder(columns []catalog.Column, time string) *result {
	r := &result{typeIn: func(mode int) (*translate.Rows, error) { return c.steppers[mode].Port(columns, time), nil }}
	r.Rows, _ = r.in(live)
	key := c.cache.key(time, "port", columns)
	if found := c.cache.get(key); found != nil {
		r.serial = found.serial
	} else {
		r.serial = c.cache.put(key, memoEntry{}, nil, 0)
	}
	return r
}

// step has the translator type one box's SELECT. If the memo has the type, translation is put off until a box
// downstream needs it.
func (c *checker) step(n *node, t *sqlText, bound map[string]*result) *result {
	sql := t.String()
	r := &result{size: len(sql) * textSize}
	if !c.chargeBox(n, r.size) {
		return nil
	}
	parse := sync.OnceValues(func() (*sqlfront.Query, error) { return sqlfront.ParseQuery(sql) })
	step := translate.Step{Superbox: n.sheet.Name, Parameters: n.sheet.parameters, MayRetract: n.Kind == Expire || n.Kind != Filter && !n.feedsStream}
	var named []uint64
	r.typeIn = func(mode int) (_ *translate.Rows, err error) {
		if step.Query, err = parse(); err != nil {
			return nil, err
		}
		step.Inputs = make(map[string]*translate.Rows, len(bound))
		for name, input := range bound {
			if step.Inputs[name], err = input.in(mode); err != nil {
				return nil, sqlerr.From(err).WithoutPosition()
			}
		}
		rows, uses, err := c.steppers[mode].Type(step)
		if !c.charge(c.steppers[mode].Size()) {
			return nil, c.halt
		}
		if refusal := c.forecast.CheckRead(uses); refusal != nil {
			return nil, refusal
		}
		named, r.size = append(named, uses...), max(r.size, len(sql)*textSize+c.steppers[mode].Size())
		return rows, err
	}
	inputs := mapped(slices.Sorted(maps.Keys(bound)), func(name string) uint64 { return bound[name].serial })
	key := c.cache.key(sql, "step", inputs, step.Superbox, step.Parameters, step.MayRetract, n.feedsStored)
	if found := c.cache.get(key); found != nil {
		r.Rows, r.size, r.serial = found.rows, found.built, found.serial
		return r
	}
	if err := r.resolve(n.feedsStored); err != nil {
		c.stop(n, t.locate(err, n))
		return nil
	}
	r.serial = c.cache.put(key, memoEntry{rows: r.Outline(), built: r.size}, named, len(r.Columns)*columnSize)
	return r
}
