// Package explain writes a box graph out for people and tools: as a tree of text, as JSON or for Graphviz.
package explain

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"aurora-sql/graph"
	"aurora-sql/internal/value/datetime"
)

// Plan is a query's graph, with the facts and measurements that EXPLAIN shows beside it.
type Plan struct {
	Graph     *graph.Graph
	Ends      bool
	Remembers bool          // its results may depend on rows of any age
	Meters    []graph.Meter // by box, if it has run
	Zone      *datetime.Zone
	Service   *Service // of a persistent query that has run
}

// Service is the quality of service that a persistent query achieves.
type Service struct {
	DelayMicros int64    `json:"delay_us"`
	ShedRows    int64    `json:"shed_rows"`
	Utility     *float64 `json:"utility,omitempty"`
}

func (p Plan) heading() string {
	switch endless := p.Graph.Output().Schema.Endless; {
	case endless && p.Ends:
		return "Continuous: it ends at its LIMIT or FOR"
	case endless:
		return "Continuous: it never ends"
	}
	return "Finite: it ends"
}

// Text gives the lines of a tree with the Output at its root. A box that feeds several others is written out only once.
func (p Plan) Text() []string {
	modifiers := Modifiers(p.Graph, p.Zone)
	lines := []string{p.heading()}
	written := make([]bool, len(p.Graph.Boxes))
	var write func(port graph.Port, indent string)
	write = func(port graph.Port, indent string) {
		box := port.Box
		head := fmt.Sprintf("%s%s #%d", indent, box.Spec.Kind(), box.ID)
		if port.Index == graph.FalsePort {
			head += " (false port)"
		}
		if written[box.ID] {
			lines = append(lines, head+", as above")
			return
		}
		written[box.ID] = true
		if modifier := modifiers[box.ID]; modifier != "" {
			head += ": " + oneLine(modifier)
		}
		if p.Meters != nil {
			head += " " + p.measured(box)
		}
		lines = append(lines, head)
		for _, input := range box.Inputs {
			write(input, strings.Repeat(" ", len(indent))+"<- ")
		}
	}
	write(graph.Port{Box: p.Graph.Output()}, "")
	if s := p.Service; s != nil {
		lines = append(lines, fmt.Sprintf("Delay: %v, rows shed: %d", datetime.ToDuration(s.DelayMicros), s.ShedRows))
		if s.Utility != nil {
			lines[len(lines)-1] += fmt.Sprintf(", utility: %.2f", *s.Utility)
		}
	}
	return lines
}

func (p Plan) measured(box *graph.Box) string {
	if p.Meters == nil {
		return ""
	}
	m := p.Meters[box.ID]
	if m.Withheld {
		return "(behind a security barrier)"
	}
	text := fmt.Sprintf("(rows in=%d out=%d, time=%v, state=%d bytes", m.RowsIn, m.RowsOut, time.Duration(m.Nanos).Round(time.Microsecond), m.StateBytes)
	if m.RowsIn > 0 {
		text += fmt.Sprintf(", cost=%v a row, selectivity=%.3g", time.Duration(m.Nanos/m.RowsIn), float64(m.RowsOut)/float64(m.RowsIn))
	}
	if m.Queued > 0 {
		text += fmt.Sprintf(", queued=%d", m.Queued)
	}
	return text + ")"
}

// oneLine escapes the control characters that a name or a constant may hold.
func oneLine(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// JSON gives one document with the boxes and the arcs.
func (p Plan) JSON() (string, error) {
	type column struct {
		Name   string `json:"name"`
		Type   string `json:"type"`
		IsTime bool   `json:"time,omitempty"`
	}
	type box struct {
		ID       int      `json:"id"`
		Kind     string   `json:"kind"`
		Modifier string   `json:"modifier"`
		Columns  []column `json:"columns"`
		*graph.Meter
	}
	document := struct {
		Continuous bool        `json:"continuous"`
		Ends       bool        `json:"ends"`
		Remembers  bool        `json:"remembers,omitempty"`
		Boxes      []box       `json:"boxes"`
		Arcs       []graph.Arc `json:"arcs"`
		*Service
	}{Service: p.Service, Continuous: p.Graph.Output().Schema.Endless, Ends: p.Ends, Remembers: p.Remembers, Arcs: p.Graph.Arcs()}
	for id, modifier := range Modifiers(p.Graph, p.Zone) {
		b := box{ID: id, Kind: p.Graph.Boxes[id].Spec.Kind(), Modifier: modifier, Columns: []column{}}
		for _, c := range p.Graph.Boxes[id].Schema.Columns {
			b.Columns = append(b.Columns, column{c.Name, c.Type.String(), c.IsTime})
		}
		if p.Meters != nil {
			b.Meter = &p.Meters[id]
		}
		document.Boxes = append(document.Boxes, b)
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(document)
	return strings.TrimSpace(text.String()), err
}

// Dot gives the source of a Graphviz drawing.
func (p Plan) Dot() string {
	var b strings.Builder
	fmt.Fprintf(&b, "digraph query {\n  label=%s;\n  rankdir=LR;\n  node [shape=box];\n", dotLabel(p.heading()))
	for id, modifier := range Modifiers(p.Graph, p.Zone) {
		box := p.Graph.Boxes[id]
		fmt.Fprintf(&b, "  box%d [label=%s];\n", id, dotLabel(box.Spec.Kind(), modifier, p.measured(box)))
	}
	for _, arc := range p.Graph.Arcs() {
		attributes := ""
		if arc.FromPort == graph.FalsePort {
			attributes = ` [label="false"]`
		}
		fmt.Fprintf(&b, "  box%d -> box%d%s;\n", arc.FromBox, arc.ToBox, attributes)
	}
	return b.String() + "}"
}

var dotEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `&`, `&amp;`)

func dotLabel(lines ...string) string {
	var escaped []string
	for _, line := range lines {
		if line != "" {
			escaped = append(escaped, dotEscaper.Replace(oneLine(line)))
		}
	}
	return `"` + strings.Join(escaped, `\n`) + `"`
}
