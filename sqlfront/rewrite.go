package sqlfront

// rewriter rewrites the tokens of one nesting level: those inside one pair of brackets, or outside all of them.
type rewriter struct {
	*draft
	span

	windows     []windowItem  // held back until the place where PostgreSQL expects them
	unqualified []*joinMarker // joins whose ON has yet to come
	latest      *joinMarker   // the join to which a WITHIN here would belong
	resamples   []*joinMarker
}

// selectEnds are the keywords that can follow the WINDOW clause of a SELECT.
var selectEnds = wordSet("order limit offset fetch for union intersect except on returning")

// rewriteQuery adds a whole query to the draft, and moves its closing clauses into query.
func (d *draft) rewriteQuery(s span, query *Query) error {
	for i := s.from; i < s.to; {
		clause, ok := d.closingAt(span{i, s.to})
		if !ok {
			i = d.skip(i)
			continue
		}
		if err := d.rewrite(span{s.from, i}); err != nil {
			return err
		}
		if err := d.readClosing(clause, query); err != nil {
			return err
		}
		i, s.from = clause.to, clause.to
	}
	return d.rewrite(s)
}

// rewrite adds tokens to the draft, with markers in place of streaming windows and joins.
func (d *draft) rewrite(s span) error {
	l := rewriter{draft: d, span: s}
	for !l.empty() {
		if err := l.step(); err != nil {
			return err
		}
	}
	if err := l.releaseWindows(); err != nil {
		return err
	}
	return l.checkResamples()
}

func (l *rewriter) step() error {
	key := l.key(l.from)
	if l.key(l.from-1) == "as" && key != "(" {
		key = "" // any word can be a label
	}
	if selectEnds[key] {
		if err := l.releaseWindows(); err != nil {
			return err
		}
	}
	l.trackJoins(key)
	switch key {
	case "(", "[":
		return l.brackets()
	case "window":
		return l.windowClause()
	case "asof", "resample", "lookup", "join":
		l.join()
	case "within":
		return l.within()
	case offsetColumn:
		l.write(offsetColumn, l.from)
		l.from++
	default:
		l.copyTokens(1)
	}
	return nil
}

// copyTokens copies the next n tokens to the draft.
func (l *rewriter) copyTokens(n int) {
	l.keep(span{l.from, l.from + n})
	l.from += n
}

func (l *rewriter) brackets() error {
	closer := l.skip(l.from) - 1
	if l.copyTokens(1); closer < l.from {
		return nil // never closed, as the parser will say
	}
	err := l.rewrite(span{l.from, closer})
	l.from = closer
	l.copyTokens(1)
	return err
}
