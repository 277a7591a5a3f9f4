package drawing

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// assembler merges the subgraphs of a script into one drawing. A box that several statements repeat becomes one, a
// derived stream that others read becomes a named arc, and superboxes become sheets.
type assembler struct {
	sheets []*sheetBuilder
	// outlets maps the name of each superbox to the sheet and port that it becomes.
	outlets map[string]outletPlace
}

type outletPlace struct {
	sheet   string
	port    int
	name    string
	several bool
}

// sheetBuilder is a sheet that subgraphs are being added to.
type sheetBuilder struct {
	Sheet
	*assembler
	byContent map[string]string // the ID of each box, by its settings and inputs
	names     nameSet
	streams   map[string]arcStart // the port that stands for each relation, by name
}

// arcStart is the output port at which an arc starts, and the arc's name.
type arcStart struct {
	Port
	Name string
}

func (a *assembler) newSheet(id, name string) *sheetBuilder {
	b := &sheetBuilder{Sheet{ID: id, Name: name, Boxes: []Box{}, Arcs: []Arc{}}, a, map[string]string{}, nameSet{}, map[string]arcStart{}}
	a.sheets = append(a.sheets, b)
	return b
}

func (s *script) assemble() *Drawing {
	a := &assembler{outlets: map[string]outletPlace{}}
	root := a.newSheet("root", "network")
	a.addSuperboxes(groupOutlets(s.superboxes))
	for _, input := range s.inputs {
		id := root.add(*input, nil)
		root.streams[input.Name] = cmp.Or(root.streams[input.Name], arcStart{Port: Port{Box: id}})
	}
	readers := s.readers()
	for _, g := range s.queries {
		root.addQuery(g, readers[g.last.Name])
	}
	for _, sink := range s.sinks {
		from, drawn := root.streams[sink.From.Relname]
		if !drawn {
			from.Box = root.add(Box{Kind: Input, Name: sink.From.Relname}, nil)
		} else if from.Name == sinkRows(sink.Name.Relname) && readers[from.Name] == 1 {
			from.Name = ""
		}
		root.add(Box{Kind: Sink, Name: sink.Name.Relname, Modifier: Modifier{Into: sink.Into.Relname}}, []arcStart{from})
	}
	return &Drawing{Root: root.ID, Sheets: mapped(a.sheets, func(b *sheetBuilder) Sheet { return b.Sheet })}
}

// readers counts the statements that have an arc from each relation.
func (s *script) readers() map[string]int {
	counts := map[string]int{}
	for _, g := range s.queries {
		for _, n := range g.sheet.nodes {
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
func groupOutlets(superboxes []*subgraph) (groups [][]*subgraph) {
	sameInlet := func(a, b *node) bool { return reflect.DeepEqual(a.Box, b.Box) }
	for _, g := range superboxes {
		i := slices.IndexFunc(groups, func(group []*subgraph) bool {
			first := group[0]
			return g.sheetName != "" && g.sheetName == first.sheetName && slices.Equal(g.sheet.Parameters, first.sheet.Parameters) &&
				slices.EqualFunc(g.sheet.inlets, first.sheet.inlets, sameInlet) && !g.uses(group)
		})
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], g)
	}
	return groups
}

func (g *subgraph) uses(superboxes []*subgraph) bool {
	return slices.ContainsFunc(g.sheet.nodes, func(n *node) bool {
		return slices.ContainsFunc(superboxes, func(other *subgraph) bool { return other.sheet.Name == n.Modifier.Superbox })
	})
}

// addSuperboxes makes a sheet of each group of outlets. All are known before any is filled, since they may use each other.
func (a *assembler) addSuperboxes(groups [][]*subgraph) {
	sheets := mapped(groups, func(outlets []*subgraph) *sheetBuilder {
		b := a.newSheet(fmt.Sprint("sheet", len(a.sheets)), outlets[0].sheet.Name)
		if b.Parameters = outlets[0].sheet.Parameters; len(outlets) > 1 {
			b.Name = outlets[0].sheetName
		}
		for port, g := range outlets {
			g.last.Modifier.Port, a.outlets[g.sheet.Name] = port, outletPlace{b.ID, port, g.last.Name, len(outlets) > 1}
		}
		return b
	})
	for i, b := range sheets {
		for _, g := range groups[i] {
			b.add(*g.last.Box, []arcStart{b.addSubgraph(g)})
		}
	}
}

func (b *sheetBuilder) addQuery(g *subgraph, readers int) {
	end, output := b.addSubgraph(g), *g.last.Box
	isPoint := output.Modifier.As == AsStream && readers > 0
	if isPoint {
		if end.Name != "" { // an arc has one name
			end = arcStart{Port: Port{Box: b.add(Box{Kind: Restream}, []arcStart{end})}}
		}
		b.streams[output.Name] = arcStart{end.Port, output.Name}
	}
	if !isPoint || !reflect.DeepEqual(output.Modifier, Modifier{As: AsStream}) {
		b.add(output, []arcStart{end})
	}
}

// addSubgraph adds the boxes of a subgraph that the sheet lacks, and returns the port that its last box reads.
func (b *sheetBuilder) addSubgraph(g *subgraph) arcStart {
	starts, used := map[*node]arcStart{}, map[Port]bool{}
	startOf := func(s source) arcStart {
		t := starts[s.node]
		t.Port.Port += s.port
		return t
	}
	for _, n := range g.sheet.nodes {
		if stream, ok := b.streams[n.Name]; ok && n.Kind == Input && n.Modifier.Schema == "" {
			starts[n] = stream
			continue
		}
		box, inputs := *n.Box, mapped(n.sources, startOf)
		place, isSheet := b.outlets[box.Modifier.Superbox]
		if isSheet {
			if box.Modifier.Sheet, box.Modifier.Superbox = place.sheet, ""; place.several {
				box.Name = strings.TrimSuffix(box.Name, "_"+place.name)
			}
		}
		content, _ := json.Marshal([]any{box, inputs})
		out := Port{b.byContent[string(content)], place.port}
		if out.Box == "" || used[out] { // equal boxes within one statement stay apart, since each may be random
			out.Box = b.add(box, inputs)
			b.byContent[string(content)] = out.Box
		}
		starts[n], used[out] = arcStart{Port: out}, true
	}
	return startOf(g.last.sources[0])
}

func (b *sheetBuilder) add(box Box, inputs []arcStart) (id string) {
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
