// Package pipeline runs the boxes of one query over the log.
//
// A Pipeline merges its inputs in commit order, and pushes one train at a time through its boxes, depth first.
// No arc has a queue: the log is the queue. A pipeline does nothing by itself. Its Host, which is a cursor, a
// persistent query or a preview, takes it through these stages:
//
//  1. New builds the boxes.
//  2. Locate or LocateAdHoc decides where each scan starts. After Archive has restored a checkpoint, Continue does.
//  3. Prime, or TakeContents and then Open, pushes the inputs that end and the present rows of tables.
//  4. Step pushes the next train of the log, again and again. Between runs, Rest lets shared scans do the waiting.
//  5. Discard frees the memory.
//
// A pipeline has no lock and no goroutine. One goroutine at a time drives it, under a lock of the host's, and
// the methods that others may call say so.
package pipeline

import (
	"math"
	"sync/atomic"

	"aurora-sql/boxes/operator"
	"aurora-sql/boxes/parallel"
	"aurora-sql/exec/failing"
	"aurora-sql/exec/handover"
	"aurora-sql/exec/reach"
	"aurora-sql/exec/stream"
	"aurora-sql/exec/watermark"
	"aurora-sql/graph"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/storage/commitlog"
	"aurora-sql/internal/value/train"
)

// never is a time or a position that does not come.
const never = math.MaxInt64

// Pipeline is the running boxes of one query.
type Pipeline struct {
	runtime *Runtime
	host    Host
	options Options
	query   Query // a private copy, of which Env, Since and Lookups change
	began   Moment

	nodes        []*node
	scans        []*scan
	live         []*scan       // the endless ones among the scans
	inputs       stream.Inputs // of scans
	liveInputs   stream.Inputs // of live
	result       *result
	building     *node                         // the last to be given its operator
	unstoredRows map[*graph.Box][]*train.Train // those of System boxes, until they are pushed

	meter    meter
	failing  *failing.Set // nil unless it counts failing rows
	takeover handover.Takeover
	footprint
	commitState
	sharing

	// Commits before sendFrom only fill the boxes: the pipeline is silent, and what reaches the
	// gate is dropped.
	sendFrom int64
	silent   bool
	gate     *node
	// outputFrom is Start.OutputFrom. It is 0 for a cursor.
	outputFrom int64
	// direct says that it is sending the present rows of its result without netting them.
	direct bool

	current    *scan           // whose train is being pushed, if any's
	stamp      commitlog.Stamp // of that train
	takingBack bool            // that train lowers a watermark

	// Other goroutines read these.
	done                atomic.Int64 // the position up to which all input has been processed
	lateRows, errorRows atomic.Int64
}

// New builds the boxes of a query. Unless it fails, the caller must call Discard.
func New(runtime *Runtime, query Query, host Host, options Options) (*Pipeline, error) {
	p := &Pipeline{runtime: runtime, query: query, host: host.withDefaults(runtime), options: options}
	if options.Persistent {
		p.account = runtime.Memory.OpenPersistent(p.host.Evict)
	} else {
		p.account = runtime.Memory.Open(memory.Owner(query.Role), p.host.Evict)
	}
	env := &p.query.Env
	env.Supervisor, env.Holds, env.Tuning = supervisor{p}, query.retentionHolds(runtime.Log), runtime.Tuning
	flows := reach.Flowing(query.Graph)
	for _, box := range query.Graph.Boxes {
		n := &node{pipeline: p, box: box, openInputs: len(box.Inputs), flows: flows[box.ID]}
		p.nodes = append(p.nodes, n)
		for port, input := range box.Inputs {
			p.nodes[input.Box.ID].connect(arc{fromPort: input.Index, to: n, toPort: port})
		}
	}
	for _, n := range p.nodes {
		p.building = n
		if err := p.equip(n); err != nil {
			p.account.Release()
			return nil, err
		}
		n.publishAwaited()
		n.lookup, n.fences = n.findLookupSide(), watermark.NewFences(n.box)
		if _, ok := n.operator.(operator.Settler); ok {
			p.settlers = append(p.settlers, n)
		}
		if _, ok := n.operator.(operator.Timer); ok {
			p.timers = append(p.timers, n)
		}
	}
	if options.Failures != SkipFailures {
		p.failing = &failing.Set{}
	}
	p.installCutters()
	p.gate, p.unsettled, p.presentAt = p.output(), true, presented
	return p, nil
}

// equip gives a node its operator. The three kinds of box at the edges of a graph are the pipeline's own.
func (p *Pipeline) equip(n *node) (err error) {
	switch spec := n.box.Spec.(type) {
	case *graph.Scan:
		err = p.addScan(n, spec)
	case *graph.System:
	case *graph.Output:
		p.result = newResult(n, spec)
		n.operator = p.result
	default:
		n.operator, err = parallel.New(n.box, n, &p.query.Env)
	}
	return err
}

func (p *Pipeline) output() *node { return p.nodes[len(p.nodes)-1] }

// Graph is what the pipeline runs. Any goroutine may call it, and the next four.
func (p *Pipeline) Graph() *graph.Graph { return p.query.Graph }

// Inputs lists the pipeline's scans.
func (p *Pipeline) Inputs() stream.Inputs { return p.inputs }

// Live lists the scans that never end.
func (p *Pipeline) Live() stream.Inputs { return p.liveInputs }

// IsContinuous reports whether there are any of those.
func (p *Pipeline) IsContinuous() bool { return len(p.live) > 0 }

// Done is the position up to which all input has been processed.
func (p *Pipeline) Done() int64 { return p.done.Load() }

// Finished reports whether the result has ended.
func (p *Pipeline) Finished() bool { return p.output().finished }

// Intercept passes the trains that come to a port of a box through a function first.
func (p *Pipeline) Intercept(box *graph.Box, port int, edit func(*train.Train) *train.Train) {
	n := p.nodes[box.ID]
	if n.intercepts == nil {
		n.intercepts = make([]func(*train.Train) *train.Train, len(box.Inputs))
	}
	n.intercepts[port] = edit
}

// Discard gives up the memory of a pipeline that will not run again. Its meters stay. It may be called again.
func (p *Pipeline) Discard() {
	p.closeReaders()
	p.result.gathered, p.result.changes, p.settlers, p.unstoredRows = nil, train.Train{}, nil, nil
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

// Free is Discard for a pipeline that stays on the list of queries, whose meters should show that it holds nothing.
func (p *Pipeline) Free() {
	p.Discard()
	for _, n := range p.nodes {
		n.stateBytes.Store(0)
	}
}

func (p *Pipeline) closeReaders() {
	p.current = nil
	for _, s := range p.scans {
		if s.unsubscribeShared(); s.reader != nil {
			s.reader.Close()
			s.reader = nil
		}
		if s.written != nil {
			s.written.Close()
			s.written = nil
		}
	}
}
