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

// The tenses in which rows are typed. A view or a bare query may make sense over history alone.
const (
	live = iota
	past
)

// result is the rows at an output port.
type result struct {
	*translate.Rows // live, if they can be
	// typeIn works out the type in a tense. It is asked once for each, and for the past only if need be.
	typeIn func(tense int) (*translate.Rows, error)
	rows   [2]*translate.Rows
	errs   [2]error
	size   int    // of what the translator has built for its box, in bytes
	serial uint64 // of its finding in the memo
}

func (r *result) in(tense int) (*translate.Rows, error) {
	if r.rows[tense] == nil && r.errs[tense] == nil {
		r.rows[tense], r.errs[tense] = r.typeIn(tense)
	}
	return r.rows[tense], r.errs[tense]
}

// settle types the rows live or, if they need not be, from history.
func (r *result) settle(mustBeLive bool) (err error) {
	if r.Rows, err = r.in(live); err != nil && !mustBeLive {
		r.Rows, err = r.in(past)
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

// port makes up a stream.
func (c *checker) port(columns []catalog.Column, time string) *result {
	r := &result{typeIn: func(tense int) (*translate.Rows, error) { return c.steppers[tense].Port(columns, time), nil }}
	r.Rows, _ = r.in(live)
	key := c.key(time, "port", columns)
	if found := c.recall(key); found != nil {
		r.serial = found.serial
	} else {
		r.serial = c.remember(key, finding{}, nil, 0)
	}
	return r
}

// step has the translator type a SELECT. If the memo has its type, that waits until a box downstream needs it.
func (c *checker) step(n *node, t *text, bound map[string]*result) *result {
	sql := t.String()
	r := &result{size: len(sql) * textSize}
	if !c.spendOn(n, r.size) {
		return nil
	}
	parse := sync.OnceValues(func() (*sqlfront.Query, error) { return sqlfront.ParseQuery(sql) })
	step := translate.Step{Superbox: n.layer.Name, Parameters: n.layer.parameters, MayRetract: n.Kind == Expire || n.Kind != Filter && !n.feedsStream}
	var named []uint64
	r.typeIn = func(tense int) (_ *translate.Rows, err error) {
		if step.Query, err = parse(); err != nil {
			return nil, err
		}
		step.Inputs = make(map[string]*translate.Rows, len(bound))
		for name, input := range bound {
			if step.Inputs[name], err = input.in(tense); err != nil {
				return nil, sqlerr.From(err).Elsewhere()
			}
		}
		rows, uses, err := c.steppers[tense].Type(step)
		if !c.spend(c.steppers[tense].Size()) {
			return nil, c.halt
		}
		if refusal := c.forecast.CheckRead(uses); refusal != nil {
			return nil, refusal
		}
		named, r.size = append(named, uses...), max(r.size, len(sql)*textSize+c.steppers[tense].Size())
		return rows, err
	}
	inputs := mapped(slices.Sorted(maps.Keys(bound)), func(name string) uint64 { return bound[name].serial })
	key := c.key(sql, "step", inputs, step.Superbox, step.Parameters, step.MayRetract, n.feedsStored)
	if found := c.recall(key); found != nil {
		r.Rows, r.size, r.serial = found.rows, found.built, found.serial
		return r
	}
	if err := r.settle(n.feedsStored); err != nil {
		c.stop(n, t.blame(err, n))
		return nil
	}
	r.serial = c.remember(key, finding{rows: r.Outline(), built: r.size}, named, len(r.Columns)*columnSize)
	return r
}
