package drawing

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// assembly puts the pieces of a script together. A box that several statements repeat becomes one, a
// derived stream that others read becomes a named arc, and superboxes become sheets.
type assembly struct {
	sheets []*sheetBuilder
	// outlets has the place of each superbox among the sheets.
	outlets map[string]outletPlace
}

type outletPlace struct {
	sheet   string
	port    int
	name    string
	several bool
}

// sheetBuilder is a sheet that pieces are being added to.
type sheetBuilder struct {
	Sheet
	*assembly
	byContent map[string]string // the ID of each box
	names     nameSet
	streams   map[string]tail // what reads a relation of this name reads this
}

// tail is the start of an arc.
type tail struct {
	Port
	Name string
}

func (a *assembly) newSheet(id, name string) *sheetBuilder {
	b := &sheetBuilder{Sheet{ID: id, Name: name, Boxes: []Box{}, Arcs: []Arc{}}, a, map[string]string{}, nameSet{}, map[string]tail{}}
	a.sheets = append(a.sheets, b)
	return b
}

func (s *script) assemble() *Drawing {
	a := &assembly{outlets: map[string]outletPlace{}}
	root := a.newSheet("root", "network")
	a.addSuperboxes(groupOutlets(s.superboxes))
	for _, input := range s.inputs {
		id := root.add(*input, nil)
		root.streams[input.Name] = cmp.Or(root.streams[input.Name], tail{Port: Port{Box: id}})
	}
	readers := s.readers()
	for _, p := range s.queries {
		root.addQuery(p, readers[p.last.Name])
	}
	for _, sink := range s.sinks {
		from, drawn := root.streams[sink.From.Relname]
		if !drawn {
			from.Box = root.add(Box{Kind: Input, Name: sink.From.Relname}, nil)
		} else if from.Name == sinkRows(sink.Name.Relname) && readers[from.Name] == 1 {
			from.Name = ""
		}
		root.add(Box{Kind: Sink, Name: sink.Name.Relname, Modifier: Modifier{Into: sink.Into.Relname}}, []tail{from})
	}
	return &Drawing{Root: root.ID, Sheets: mapped(a.sheets, func(b *sheetBuilder) Sheet { return b.Sheet })}
}

// readers counts the statements that have an arc from each relation.
func (s *script) readers() map[string]int {
	counts := map[string]int{}
	for _, p := range s.queries {
		for _, n := range p.layer.nodes {
			if n.Kind == Input && n.Modifier.Schema == "" {
				counts[n.Name]++
			}
		}
	}
	for _, sink := range s.sinks {
		counts[sink.From.Relname]++
	}
	return counts
}

// groupOutlets finds the superboxes that are the outlets of one sheet.
func groupOutlets(superboxes []*piece) (groups [][]*piece) {
	sameInlet := func(a, b *node) bool { return reflect.DeepEqual(a.Box, b.Box) }
	for _, p := range superboxes {
		i := slices.IndexFunc(groups, func(group []*piece) bool {
			first := group[0]
			return p.sheetName != "" && p.sheetName == first.sheetName && slices.Equal(p.layer.Parameters, first.layer.Parameters) &&
				slices.EqualFunc(p.layer.inlets, first.layer.inlets, sameInlet) && !p.uses(group)
		})
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], p)
	}
	return groups
}

func (p *piece) uses(superboxes []*piece) bool {
	return slices.ContainsFunc(p.layer.nodes, func(n *node) bool {
		return slices.ContainsFunc(superboxes, func(other *piece) bool { return other.layer.Name == n.Modifier.Superbox })
	})
}

// addSuperboxes makes a sheet of each group of outlets. All are known before any is filled, since they may use each other.
func (a *assembly) addSuperboxes(groups [][]*piece) {
	sheets := mapped(groups, func(outlets []*piece) *sheetBuilder {
		b := a.newSheet(fmt.Sprint("sheet", len(a.sheets)), outlets[0].layer.Name)
		if b.Parameters = outlets[0].layer.Parameters; len(outlets) > 1 {
			b.Name = outlets[0].sheetName
		}
		for port, p := range outlets {
			p.last.Modifier.Port, a.outlets[p.layer.Name] = port, outletPlace{b.ID, port, p.last.Name, len(outlets) > 1}
		}
		return b
	})
	for i, b := range sheets {
		for _, p := range groups[i] {
			b.add(*p.last.Box, []tail{b.addPiece(p)})
		}
	}
}

func (b *sheetBuilder) addQuery(p *piece, readers int) {
	end, output := b.addPiece(p), *p.last.Box
	isPoint := output.Modifier.As == AsStream && readers > 0
	if isPoint {
		if end.Name != "" { // an arc has one name
			end = tail{Port: Port{Box: b.add(Box{Kind: Restream}, []tail{end})}}
		}
		b.streams[output.Name] = tail{end.Port, output.Name}
	}
	if !isPoint || !reflect.DeepEqual(output.Modifier, Modifier{As: AsStream}) {
		b.add(output, []tail{end})
	}
}

// addPiece adds the boxes of a piece that the sheet lacks, and gives what its last one reads.
func (b *sheetBuilder) addPiece(p *piece) tail {
	tails, used := map[*node]tail{}, map[Port]bool{}
	tailOf := func(s source) tail {
		t := tails[s.node]
		t.Port.Port += s.port
		return t
	}
	for _, n := range p.layer.nodes {
		if stream, ok := b.streams[n.Name]; ok && n.Kind == Input && n.Modifier.Schema == "" {
			tails[n] = stream
			continue
		}
		box, inputs := *n.Box, mapped(n.sources, tailOf)
		place, isSheet := b.outlets[box.Modifier.Superbox]
		if isSheet {
			if box.Modifier.Sheet, box.Modifier.Superbox = place.sheet, ""; place.several {
				box.Name = strings.TrimSuffix(box.Name, "_"+place.name)
			}
		}
		content, _ := json.Marshal([]any{box, inputs})
		out := Port{b.byContent[string(content)], place.port}
		if out.Box == "" || used[out] { // what one statement has twice stays two, since each may be random
			out.Box = b.add(box, inputs)
			b.byContent[string(content)] = out.Box
		}
		tails[n], used[out] = tail{Port: out}, true
	}
	return tailOf(p.last.sources[0])
}

func (b *sheetBuilder) add(box Box, inputs []tail) (id string) {
	if box.ID = fmt.Sprint("box", len(b.Boxes)+1); box.Name == "" {
		box.Name = b.names.fresh(defaultName(box))
	}
	b.Boxes, b.names[box.Name] = append(b.Boxes, box), true
	for port, from := range inputs {
		b.Arcs = append(b.Arcs, Arc{fmt.Sprint("arc", len(b.Arcs)+1), from.Port, Port{box.ID, port}, from.Name})
	}
	return box.ID
}

// defaultNames are for the kinds whose own names are keywords, and would need quotes.
var defaultNames = map[Kind]string{Join: "joined", Union: "merged", Distinct: "unique_rows", Intersect: "in_both", Except: "left_only"}

func defaultName(box Box) string { return cmp.Or(defaultNames[box.Kind], string(box.Kind)) }
