package exec

import (
	"sync/atomic"

	"aurora-sql/boxes"
	"aurora-sql/boxes/parallel"
	"aurora-sql/catalog"
	"aurora-sql/catalog/access"
	"aurora-sql/catalog/qos"
	"aurora-sql/graph"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/function/eval"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/train"
)

// Query is a graph that is ready to run.
type Query struct {
	Graph *graph.Graph
	Env   eval.Env
	Since graph.Since
	SQL   string
	Role  access.RoleID // for whom a cursor runs
	// Echo says that it repeats part of another query, which lists the rows that both reject.
	Echo bool
	// Value is the utility of a persistent query's rows by ValueColumn, which is graph.None if it has none.
	Value       qos.Curve
	ValueColumn int
	// expiresRows says that its last Expire box is the retention of a materialized view.
	expiresRows bool

	// Handover is set if a persistent query takes over the windows of one that it replaces.
	Handover *catalog.Handover
	// Lookups has earlier positions from which to follow some tables, so that replayed rows look up what they did before.
	Lookups map[uint64]int64
	// Invalid says why a stored query cannot run. Its graph then only names its inputs.
	Invalid error

	// overlay is set if the query is to see the writes of a transaction. With followsWrites they come as
	// one more commit, and otherwise the tables and views have them from the start.
	overlay       *overlay
	followsWrites bool
	// keepsFailures says that the query counts its failing rows, where others just skip them.
	keepsFailures bool
}

// host is what runs a pipeline: a cursor or a persistent query.
type host interface {
	// deliver takes a train of the result.
	deliver(t *train.Train) error
	// retainedFrom is the first position of a stream that the query is to know of.
	retainedFrom(s *stream) int64
	// poll returns an error if the pipeline is to stop.
	poll() error
	// evict sees to it that the pipeline soon fails for want of memory. Any goroutine may call it.
	evict()
	// beginCommit is called before the first train of each position.
	beginCommit(position int64)
	// rowFailed is told of each row that is skipped for an error.
	rowFailed(cause error)
	// rejectStamp gives the time and the serial of the row that has just been counted as rejected.
	rejectStamp() (time int64, serial rejectSerial)
	// holdOutput is called when the failing rows change.
	holdOutput() error
	// showFailing is called when the failing rows are those of a position.
	showFailing(position int64) error
	// mayShare reports whether the pipeline may read from feeds.
	mayShare() bool
	// storedMarks has the watermarks that the host has stored of the result, or is nil if it stores none.
	storedMarks() (columns []int, marks *train.Train)
	// describe fills in what the pipeline does not know of itself. Any goroutine may call it.
	describe(status *QueryStatus)
}

// pipeline is the running boxes of one query. One goroutine at a time drives it.
type pipeline struct {
	Query
	engine *Engine
	host   host
	adHoc  bool // it runs for a session
	began  moment
	id     int64
	label  string // names it in aurora.rejects and the server's log
	nodes  []*node
	scans  []*scan
	live   []*scan // the endless ones among the scans
	meter  meter
	footprint
	building *node // the last to be given its operator

	result  *result
	failing *failingRows // nil unless it counts them
	commitState
	sharing

	// Commits before sendFrom only fill the boxes: the pipeline is silent, and what reaches the
	// gate is dropped.
	sendFrom int64
	silent   bool
	gate     *node
	// outputFrom is the sendFrom that a persistent query had when it first ran. It is 0 for a cursor.
	outputFrom int64
	// direct says that it is sending its present rows without netting them.
	direct  bool
	hasShed bool // it has dropped rows, and which depends on all that came before

	current    *scan           // whose train is being pushed, if any's
	stamp      commitlog.Stamp // of that train
	takingBack bool            // that train lowers a watermark

	// Other goroutines read these.
	done                atomic.Int64 // the position up to which all input has been processed
	lateRows, errorRows atomic.Int64
}

func (e *Engine) newPipeline(query Query, h host, label string) (*pipeline, error) {
	p := &pipeline{Query: query, engine: e, host: h, label: label}
	if _, isPersistent := h.(*persistent); isPersistent {
		p.account = e.Memory.OpenPersistent(h.evict)
	} else {
		p.adHoc, p.account = true, e.Memory.Open(memory.Owner(query.Role), h.evict)
	}
	p.Env.Supervisor, p.Env.Holds = supervisor{p}, e.holdsOn(query)
	flows := flowing(query.Graph)
	p.Env.Tuning = e.tuning
	for _, box := range query.Graph.Boxes {
		n := &node{pipeline: p, box: box, openInputs: len(box.Inputs), flows: flows[box.ID]}
		p.nodes = append(p.nodes, n)
		for port, input := range box.Inputs {
			from := p.nodes[input.Box.ID]
			from.connect(arc{fromPort: input.Index, to: n, toPort: port})
		}
	}
	for _, n := range p.nodes {
		p.building = n
		if err := p.equip(n); err != nil {
			p.account.Release()
			return nil, err
		}
		n.publishAwaited()
		n.lookup = n.findLookupSide()
		n.addFences()
		if _, ok := n.operator.(boxes.Settler); ok {
			p.settlers = append(p.settlers, n)
		}
		if _, ok := n.operator.(boxes.Timer); ok {
			p.timers = append(p.timers, n)
		}
	}
	if query.keepsFailures {
		p.failing = &failingRows{}
	}
	p.installCutters()
	p.gate, p.unsettled, p.presentAt = p.output(), true, presented
	return p, nil
}

// equip gives a node its operator, or its stream.
func (p *pipeline) equip(n *node) (err error) {
	switch spec := n.box.Spec.(type) {
	case *graph.Scan:
		s := &scan{node: n, spec: spec}
		if p.overlay != nil {
			err = p.overlay.bind(s)
		} else {
			s.stream, err = p.engine.stream(spec.Stream, spec.Name)
		}
		if err != nil {
			return err
		}
		s.planned = s.stream.relation()
		if spec.Contents != nil {
			s.watchPartners()
		}
		p.scans = append(p.scans, s)
		if n.box.Schema.Endless {
			p.live = append(p.live, s)
		}
	case *graph.System:
	case *graph.Output:
		p.result = newResult(n, spec)
		n.operator = p.result
	default:
		n.operator, err = parallel.New(n.box, n, &p.Env)
	}
	return err
}

func (p *pipeline) output() *node    { return p.nodes[len(p.nodes)-1] }
func (p *pipeline) finished() bool   { return p.output().finished }
func (p *pipeline) continuous() bool { return len(p.live) > 0 }

// discards reports whether what reaches the gate is dropped.
func (p *pipeline) discards() bool { return p.silent && p.result.gathered == nil }

// lastInput is the position of the newest commit to any live input.
func (p *pipeline) lastInput() (position int64) {
	for _, s := range p.live {
		position = max(position, s.stream.stored.Last().Position)
	}
	return position
}

func (p *pipeline) inputs() (streams []*stream) {
	for _, s := range p.live {
		streams = append(streams, s.stream)
	}
	return streams
}

func (p *pipeline) closeReaders() {
	p.current = nil
	for _, s := range p.scans {
		if s.quit(); s.reader != nil {
			s.reader.Close()
			s.reader = nil
		}
		if s.written != nil {
			s.written.Close()
			s.written = nil
		}
	}
}

// discard gives up the memory of a pipeline that will not run again. Its meters stay.
func (p *pipeline) discard() {
	p.closeReaders()
	p.result.gathered, p.result.changes, p.settlers = nil, train.Train{}, nil
	for _, s := range p.scans {
		s.dropContents()
		s.train, s.heads = train.Train{}, nil
	}
	for _, n := range p.nodes {
		n.operator, n.input, n.finished = nil, nil, true
		n.publishAwaited()
	}
	p.account.Release()
}

// free is discard for a pipeline that stays on the list of queries.
func (p *pipeline) free() {
	p.discard()
	for _, n := range p.nodes {
		n.stateBytes.Store(0)
	}
}
