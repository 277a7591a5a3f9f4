// Package pipeline runs one query over the log.
//
// A Pipeline merges its inputs in commit order, and pushes one train at a time into its boxes, which package
// dataflow runs. No arc has a queue: the log is the queue. A pipeline does nothing by itself. Its Host, which is a
// cursor, a persistent query or a preview, takes it through these stages:
//
//  1. New builds the boxes.
//  2. Startup decides where each scan starts, and pushes the inputs that end and the present rows of tables.
//  3. Step pushes the next train of the log, again and again. Between runs, Sharing lets shared scans do the waiting.
//  4. Discard frees the memory.
//
// Its parts are, lowest first:
//
//	Progress   the commit that is being pushed, and the positions that are done and whose results are sent
//	Scans      the reading of the inputs, and the order of their trains
//	result     the operator of the Output box, which hands rows to the host
//	rowErrors  the rows that are late or cannot be computed
//	Sharing    the subscriptions to shared scans
//	Startup    what comes before the first Step
//	Status     what other goroutines may see
//
// A pipeline has no lock and no goroutine. One goroutine at a time drives it, under a lock of the host's, and
// the methods that others may call say so.
package pipeline

import (
	"aurora-sql/boxes/operator"
	"aurora-sql/exec/dataflow"
	"aurora-sql/exec/handover"
	"aurora-sql/graph"
	"aurora-sql/internal/base/memory"
	"aurora-sql/internal/value/train"
)

// Pipeline is one running query. It takes the boxes from commit to commit, and its parts do the rest.
type Pipeline struct {
	// Status is the only part that any goroutine may use throughout.
	Status   *Status
	Startup  *Startup
	Progress *Progress
	Scans    *Scans
	Sharing  *Sharing
	Memory   *dataflow.Memory

	runtime  *Runtime
	host     Host
	query    Query // a private copy, of which Env, Since and Lookups change
	boxes    *dataflow.Network
	result   *result
	errors   *rowErrors
	takeover handover.Takeover
}

// New builds the boxes of a query. Unless it fails, the caller must call Discard.
func New(runtime *Runtime, query Query, host Host, options Options) (*Pipeline, error) {
	p := &Pipeline{runtime: runtime, query: query, host: host.withDefaults(runtime)}
	p.query.Env.Holds, p.query.Env.Tuning = query.retentionHolds(runtime.Log), runtime.Tuning
	p.boxes = dataflow.New(dataflow.Config{
		Graph: query.Graph, Env: &p.query.Env, Clock: runtime.Clock,
		Budget: runtime.Memory, Account: p.openAccount(options), CountsBuffers: !options.Persistent,
	})
	p.assemble(options)
	driver := dataflow.Driver{Poll: p.host.Poll, GateIsClosed: p.result.isSuppressed, Errors: p.errors}
	if err := p.boxes.Build(driver, p.edgeOperator); err != nil {
		return nil, err
	}
	p.errors.start()
	p.installCutters(options.Label)
	return p, nil
}

func (p *Pipeline) openAccount(options Options) *memory.Account {
	if options.Persistent {
		return p.runtime.Memory.OpenPersistent(p.host.Evict)
	}
	return p.runtime.Memory.Open(memory.Owner(p.query.Role), p.host.Evict)
}

// assemble makes the parts. Each is given the parts that it uses, and none knows the Pipeline.
func (p *Pipeline) assemble(options Options) {
	runtime, query, host, boxes := p.runtime, &p.query, &p.host, p.boxes
	progress := &Progress{presentAt: notReplaying}
	scans := &Scans{runtime: runtime, query: query, options: options, host: host, boxes: boxes, progress: progress}
	p.Progress, p.Scans, p.Memory = progress, scans, boxes.Memory()
	p.result = newResult(boxes, &query.Env, progress, host.Deliver)
	p.errors = &rowErrors{runtime: runtime, query: query, options: options, host: host, boxes: boxes, progress: progress, scans: scans, result: p.result}
	p.result.showFailing = p.errors.showFailing
	p.Sharing = &Sharing{manager: runtime.SharedScans, host: host, boxes: boxes, progress: progress, scans: scans, takeover: &p.takeover}
	p.Startup = &Startup{runtime: runtime, query: query, boxes: boxes, progress: progress, scans: scans, result: p.result, takeover: &p.takeover}
	p.Status = &Status{log: runtime.Log, graph: query.Graph, boxes: boxes, progress: progress, scans: scans, sharing: p.Sharing, errors: p.errors}
}

// edgeOperator sets up a box at the edge of the graph. Only the Output has an operator.
func (p *Pipeline) edgeOperator(n *dataflow.Node) (operator.Box, error) {
	switch spec := n.Box.Spec.(type) {
	case *graph.Scan:
		return nil, p.Scans.add(n, spec)
	case *graph.Output:
		return p.result, nil
	}
	return nil, nil
}

// Graph is what the pipeline runs. Any goroutine may call it.
func (p *Pipeline) Graph() *graph.Graph { return p.query.Graph }

// Finished reports whether the result has ended.
func (p *Pipeline) Finished() bool { return p.boxes.Finished() }

// Intercept passes the trains that come to a port of a box through a function first.
func (p *Pipeline) Intercept(box *graph.Box, port int, edit func(*train.Train) *train.Train) {
	p.boxes.Nodes()[box.ID].Intercept(port, edit)
}

// SetResultBytes is Memory.Measure for a host that keeps the result, and says how much memory that takes.
func (p *Pipeline) SetResultBytes(bytes int64) error {
	p.boxes.Output().SetScratch(bytes)
	return p.Memory.Measure()
}

// HasProgressRows reports whether the query is WITH PROGRESS, and has got far enough to send a progress row.
func (p *Pipeline) HasProgressRows() bool {
	return p.result.spec.Progress && !p.Progress.IsReplaying() && p.Progress.done.Load() >= p.Progress.sendFrom-1
}

// SendProgressRow delivers a progress row for the position that is done, if that has advanced or repeat is set.
func (p *Pipeline) SendProgressRow(repeat bool) error {
	if done := p.Progress.done.Load(); repeat || done > p.result.reported {
		return p.result.sendProgress(done)
	}
	return nil
}

// Discard gives up the memory of a pipeline that will not run again. Its meters stay. It may be called again.
func (p *Pipeline) Discard() {
	p.Scans.discard()
	p.result.discard()
	p.boxes.Discard()
}

// Free is Discard for a pipeline that stays on the list of queries, whose meters should show that it holds nothing.
func (p *Pipeline) Free() {
	p.Discard()
	p.boxes.ClearStateMeters()
}
