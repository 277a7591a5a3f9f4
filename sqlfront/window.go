package sqlfront

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"aurora-sql/internal/base/sqlerr"
)

var (
	windowKinds   = wordSet("tumble slide session xsection resample wsort")
	windowEnds    = wordSet("group having window") // can follow the clause, as can selectEnds
	windowOptions = []string{
		"SIZE", "ADVANCE", "GAP", "UNTIL", "TIMEOUT", "EVERY", "WITHIN", "SLACK", "EARLY", "TIME ZONE", "OFFSET", "FILL",
	}
)

// windowItem is an item of a WINDOW clause: kind (options), or PostgreSQL's name AS (…).
type windowItem struct {
	span
	streaming bool
}

// windowClause holds back a WINDOW clause that has a streaming window, or that follows one.
func (l *rewriter) windowClause() error {
	items, streaming := l.windowItems()
	if len(items) == 0 || !streaming && len(l.windows) == 0 && !l.streamingWindowAt(items[len(items)-1].to) {
		if _, ok := l.group(l.from + 2); ok {
			return l.unexpected(l.from + 2).WithHint("The kinds of window are TUMBLE, SLIDE, SESSION, XSECTION, RESAMPLE and WSORT.")
		}
		l.copyTokens(1)
		return nil
	}
	l.windows = append(l.windows, items...)
	l.from = items[len(items)-1].to
	if next := l.key(l.from); !l.empty() && !windowEnds[next] && !selectEnds[next] {
		return l.unexpected(l.from)
	}
	return nil
}

func (p *parser) streamingWindowAt(i int) bool {
	return p.key(i) == "window" && windowKinds[p.key(i+1)] && p.key(i+2) == "("
}

func (l *rewriter) windowItems() (items []windowItem, streaming bool) {
	c := cursor{l.parser, l.span}
	for more := c.accept("window"); more; more = c.accept(",") {
		from := c.from
		c.from++
		named := c.accept("as")
		if _, ok := c.acceptGroup(); !ok || !named && !windowKinds[c.key(from)] {
			break
		}
		items = append(items, windowItem{span{from, c.from}, !named})
		streaming = streaming || !named
	}
	return items, streaming
}

// releaseWindows writes the WINDOW clause that was held back, with an empty named window as the
// marker of a streaming one.
func (l *rewriter) releaseWindows() error {
	separator := "WINDOW"
	for _, item := range l.windows {
		l.write(separator, item.from-1)
		separator = ","
		if !item.streaming {
			if err := l.rewrite(item.span); err != nil {
				return err
			}
			continue
		}
		window, err := l.window(item.span)
		if err != nil {
			return err
		}
		l.write("marker AS ()", item.from).window = window
	}
	l.windows = nil
	return nil
}

func (p *parser) window(s span) (*Window, error) {
	window := &Window{Kind: WindowKind(strings.ToUpper(p.key(s.from))), Location: p.location(s.from)}
	inside, _ := p.group(s.from + 1)
	if inside.empty() {
		return window, nil
	}
	for _, item := range p.items(inside) {
		option, err := p.windowOption(item)
		if err != nil {
			return nil, err
		}
		if window.Option(option.Name) != nil {
			return nil, sqlerr.New(sqlerr.SyntaxError, "window option %s specified more than once", option.Name).At(option.Location)
		}
		window.Options = append(window.Options, option)
	}
	return window, nil
}

func (p *parser) windowOption(s span) (option WindowOption, err error) {
	c := cursor{p, s}
	option = WindowOption{Name: strings.ToUpper(p.key(s.from)), Location: p.location(s.from)}
	if c.accept("time", "zone") {
		option.Name = "TIME ZONE"
	} else if !c.acceptKind(wordToken) {
		return option, p.unexpected(s.from).WithHint("A window's options have names, as in TUMBLE (SIZE '1 minute').")
	}
	switch {
	case !slices.Contains(windowOptions, option.Name):
		return option, sqlerr.New(sqlerr.SyntaxError, `unrecognized window option "%s"`, p.text(s.from)).
			WithHint("The options are %s.", strings.Join(windowOptions, ", ")).At(option.Location)
	case option.Name == "EARLY":
		return option, c.finish()
	case (option.Name == "SIZE" || option.Name == "ADVANCE") && p.key(s.to-1) == "rows":
		option.Rows = true
		c.to--
	}
	option.Value, err = p.expression(c.span)
	return option, err
}

// extractWindow removes the marker of a streaming window from a SELECT, and records the window.
func (d *draft) extractWindow(stmt *pg.SelectStmt) error {
	var named []*pg.Node
	for _, node := range stmt.WindowClause {
		window := d.pieceAt(node.GetWindowDef().Location).window
		switch {
		case window == nil:
			named = append(named, node)
		case d.found.windows[stmt] != nil:
			return sqlerr.New(sqlerr.WindowingError, "a SELECT can have only one streaming window").
				WithHint("Put the first in a subquery, and window its result.").At(window.Location)
		case d.found.windows == nil:
			d.found.windows = map[*pg.SelectStmt]*Window{stmt: window}
		default:
			d.found.windows[stmt] = window
		}
	}
	stmt.WindowClause = named
	return nil
}
