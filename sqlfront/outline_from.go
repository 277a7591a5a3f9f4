package sqlfront

// FromItem is a part of the FROM clause of an Outline.
type FromItem struct {
	// A join has two sides.
	Left, Right *FromItem
	Type        string // inner, left, right or full
	Kind        JoinKind
	Natural     bool
	On, Within  string
	Using       []string

	// Anything else is a Subquery, a call of the function Name, or the relation Name.
	Text          string
	Subquery      string
	Schema, Name  string
	IsCall        bool
	Arguments     []string
	Alias         string
	Columns       []string
	Percent, Seed string // of TABLESAMPLE
	// Opaque says that its Text has more than these fields tell, such as WITH ORDINALITY.
	Opaque bool
}

func (p *parser) outlineFrom(o *Outline, s span) {
	for _, tokens := range p.items(s) {
		c := &cursor{p, tokens}
		item := c.joinedItems()
		if o.Opaque = o.Opaque || item == nil || !c.empty(); o.From != nil {
			item = &FromItem{Left: o.From, Right: item, Type: "inner"}
		}
		o.From = item
	}
}

// joinedItems reads items and the joins between them. It returns nil if a FromItem cannot represent them.
func (c *cursor) joinedItems() *FromItem {
	item := c.fromItem()
	for item != nil && c.joinStartsAt(c.from) {
		join := &FromItem{Left: item, Type: "inner"}
		takesCondition := true
		for ; !c.accept("join"); c.from++ {
			switch key := c.key(c.from); key {
			case "natural", "cross":
				join.Natural, takesCondition = key == "natural", false
			case "asof", "resample", "lookup":
				join.Kind = joinKinds[key]
			case "left", "right", "full":
				join.Type = key
			}
		}
		if join.Right = c.fromItem(); join.Right == nil || takesCondition && !c.joinCondition(join) {
			return nil
		}
		item = join
	}
	return item
}

func (c *cursor) joinStartsAt(i int) bool {
	if join, ok := c.joinKindAt(i); ok {
		i = join
	}
	for joinTypes[c.key(i)] || c.key(i) == "natural" || c.key(i) == "cross" {
		i++
	}
	return i < c.to && c.key(i) == "join"
}

// withinAt gives the duration of the WITHIN at i, if there is one.
func (c *cursor) withinAt(i int) (span, bool) {
	if c.key(i) != "within" || !c.followsOperand(i) {
		return span{}, false
	}
	return (&cursor{c.parser, span{i + 1, c.to}}).acceptDuration()
}

// itemEnd finds where the present item or condition ends.
func (c *cursor) itemEnd() int {
	for i := range c.outer(c.span) {
		if _, within := c.withinAt(i); i > c.from && (within || c.joinStartsAt(i) || c.key(i) == "on" || c.key(i) == "using") {
			return i
		}
	}
	return c.to
}

func (c *cursor) joinCondition(join *FromItem) bool {
	from := c.from
	if c.accept("using") {
		join.Using = c.acceptNames()
	} else if c.accept("on") {
		end := c.itemEnd()
		join.On, c.from = c.written(span{c.from, end}), end
	}
	if duration, ok := c.withinAt(c.from); ok {
		join.Within, c.from = c.written(duration), duration.to
	}
	return c.from > from
}

func (c *cursor) fromItem() *FromItem {
	own := &cursor{c.parser, span{c.from, c.itemEnd()}}
	item := &FromItem{Text: c.written(own.span)}
	c.from = own.to
	switch inside, ok := own.acceptGroup(); {
	case ok && c.isQuery(inside):
		item.Subquery = c.written(inside)
	case ok:
		nested := &cursor{c.parser, inside}
		if item = nested.joinedItems(); !nested.empty() || !own.empty() {
			return nil
		}
		return item
	case own.at("lateral") || own.at("rows", "from"):
		return nil
	default:
		own.relationOrCall(item)
	}
	item.Opaque = own.accept("with", "ordinality")
	if own.accept("as"); !own.empty() && !own.at("tablesample") && c.name(own.from) != "" {
		item.Alias = c.name(own.from)
		own.from++
		item.Columns = own.acceptNames()
	}
	if own.accept("tablesample") {
		own.skipName()
		percent, _ := own.acceptGroup()
		own.accept("repeatable")
		seed, _ := own.acceptGroup()
		item.Percent, item.Seed = c.written(percent), c.written(seed)
	}
	item.Opaque = item.Opaque || !own.empty()
	return item
}

func (c *cursor) relationOrCall(item *FromItem) {
	c.accept("only")
	for more := true; more; more = c.accept(".") {
		item.Opaque = item.Schema != "" // a name of three parts
		item.Schema, item.Name = item.Name, c.name(c.from)
		c.from++
	}
	if arguments, ok := c.acceptGroup(); ok {
		item.IsCall, item.Arguments = true, c.writtenItems(arguments)
	}
}

// isQuery tells a subquery from a join, either of which may begin with more parentheses.
func (p *parser) isQuery(s span) bool {
	if inside, ok := p.group(s.from); ok {
		return clauseStarts[p.key(inside.to+1)] || inside.to+1 == s.to && p.isQuery(inside)
	}
	return queryStarts[p.key(s.from)]
}
