package sqlfront

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/base/sqlerr"
)

// joinMarker tracks a join that has, or may turn out to have, a streaming part. The draft has such a join as `a JOIN
// marker CROSS JOIN b ON …`, which makes the marker the leftmost table of the right side, whatever b is.
type joinMarker struct {
	Join
	slot      int  // the piece that is kept free for the marker
	qualified bool // its ON or USING has been seen
	bare      bool // it has neither, so ON TRUE stands in
}

var (
	joinKinds = map[string]JoinKind{"asof": AsOfJoin, "resample": ResampleJoin, "lookup": LookupJoin}
	// joinEnds can follow a join, as can selectEnds.
	joinEnds = wordSet(", where group having window join inner left right full cross natural asof resample lookup")
	// fromEnds cannot be within a join's condition.
	fromEnds = wordSet(", select where having window order limit offset union intersect except")
)

// trackJoins works out, from the next keyword, which join a WITHIN would belong to.
func (l *rewriter) trackJoins(key string) {
	switch last := len(l.unqualified) - 1; {
	case (key == "on" || key == "using") && last >= 0:
		l.latest, l.unqualified = l.unqualified[last], l.unqualified[:last]
		l.latest.qualified = true
	case fromEnds[key], key == "group" && l.key(l.from+1) == "by":
		l.latest, l.unqualified = nil, nil
	}
}

// joinKindAt reports whether token i is the ASOF, RESAMPLE or LOOKUP of a join and not a mere name.
// It also gives the index of that join's JOIN.
func (p *parser) joinKindAt(i int) (join int, ok bool) {
	kind, isOurs := joinKinds[p.key(i)]
	c := cursor{p, span{i + 1, len(p.tokens)}}
	_ = c.accept("left", "outer") || c.accept("left") || kind == LookupJoin && c.accept("inner")
	isMisplaced := kind == LookupJoin && joinTypes[p.key(i-1)]
	return c.from, isOurs && !isMisplaced && c.at("join") && p.followsOperand(i) && p.takesCondition(i)
}

// join handles JOIN, and the words that may say its kind.
func (l *rewriter) join() {
	marker := &joinMarker{Join: Join{Kind: joinKinds[l.key(l.from)], Location: l.location(l.from)}}
	c := cursor{l.parser, l.span}
	if marker.Kind != OrdinaryJoin {
		var isKeyword bool
		if c.from, isKeyword = l.joinKindAt(l.from); !isKeyword {
			l.copyTokens(1)
			return
		}
		l.from++
	}
	takesCondition := l.takesCondition(c.from)
	l.copyTokens(c.from + 1 - l.from)
	if l.latest = nil; !takesCondition {
		return
	}
	marker.slot = len(l.pieces)
	l.write("", c.from)
	l.latest, l.unqualified = marker, append(l.unqualified, marker)
	if marker.Kind != OrdinaryJoin {
		l.mark(marker)
	}
	if marker.Kind == ResampleJoin {
		l.resamples = append(l.resamples, marker)
	}
}

var joinTypes = wordSet("inner outer left right full")

// takesCondition reports whether the JOIN at i is neither CROSS nor NATURAL.
func (p *parser) takesCondition(i int) bool {
	for i--; joinTypes[p.key(i)]; {
		i--
	}
	return p.key(i) != "cross" && p.key(i) != "natural"
}

func (l *rewriter) mark(marker *joinMarker) {
	slot := &l.pieces[marker.slot]
	slot.generated, slot.join = "marker CROSS JOIN", marker
}

// within handles WITHIN, which belongs to the dialect if it comes after a join and before a duration.
func (l *rewriter) within() (err error) {
	c := cursor{l.parser, span{l.from + 1, l.to}}
	duration, ok := c.acceptDuration()
	marker := l.latest
	isAlias := marker != nil && !marker.qualified && (c.at("on") || c.at("using")) // within (columns)
	if !ok || marker == nil || isAlias || !l.followsOperand(l.from) {
		l.copyTokens(1)
		return nil
	}
	if next := l.key(c.from); !c.empty() && !joinEnds[next] && !selectEnds[next] {
		return l.unexpected(c.from)
	}
	if !marker.qualified {
		marker.bare = true
		l.unqualified = l.unqualified[:len(l.unqualified)-1]
		l.write("ON TRUE", l.from)
	}
	l.mark(marker)
	l.latest, l.from = nil, c.from
	marker.Within, err = l.expression(duration)
	return err
}

func (l *rewriter) checkResamples() error {
	for _, marker := range l.resamples {
		if marker.Within == nil {
			return sqlerr.New(sqlerr.SyntaxError, "RESAMPLE JOIN requires WITHIN").
				WithHint("Say how far apart rows may be, as in a RESAMPLE JOIN b ON a.k = b.k WITHIN '1 minute'.").
				At(marker.Location)
		}
	}
	return nil
}

// extractJoin removes the marker, if there is one, from a join's right side, and records the join's streaming part.
func (d *draft) extractJoin(join *pg.JoinExpr) {
	for side := &join.Rarg; (*side).GetJoinExpr() != nil; side = &(*side).GetJoinExpr().Larg {
		cross := (*side).GetJoinExpr()
		table := cross.Larg.GetRangeVar()
		if table == nil {
			continue
		}
		if marker := d.pieceAt(table.Location).join; marker != nil {
			*side = cross.Rarg
			if marker.bare {
				join.Quals = nil
			}
			if d.found.joins == nil {
				d.found.joins = map[*pg.JoinExpr]*Join{}
			}
			d.found.joins[join] = &marker.Join
		}
		return
	}
}
