// Package network describes the running queries as one network, joined through streams and views.
//
// It shows a role what the system views would. The shape (nodes and edges), the figures (rates and
// lags) and the boxes are requested separately, so that a client pays only for what it displays.
package network

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"
	"sync"

	"aurora-sql/catalog"
	"aurora-sql/exec/monitor"
	"aurora-sql/internal/backend/sysview"
	"aurora-sql/internal/base/clock"
)

// NodeID names a relation or a cursor for as long as that exists.
type NodeID string

func relationID(id uint64) NodeID { return NodeID("r" + strconv.FormatUint(id, 10)) }

func cursorID(id int64) NodeID { return NodeID("q" + strconv.FormatInt(id, 10)) }

// Monitor keeps what has to last from one look at the network to the next: earlier readings for rates, and which
// sessions are taps.
type Monitor struct {
	clock  clock.Clock
	rates  rates
	hidden sync.Map // the keys are the PIDs of sessions that only watch

	mu         sync.Mutex
	catalog    *catalog.Snapshot
	generation int64 // changes with the catalog, and differs from those before a restart
}

// NewMonitor makes the monitor of one database.
func NewMonitor(clk clock.Clock) *Monitor {
	return &Monitor{clock: clk, generation: clk.Now().UnixMicro()}
}

// Hide leaves a session's cursor out of the network until the result is called, so that tapping an arc does not add a
// node.
func (m *Monitor) Hide(pid int32) (reveal func()) {
	m.hidden.Store(pid, nil)
	return func() { m.hidden.Delete(pid) }
}

// View is the network as one role sees it at one moment.
type View struct {
	sysview.Viewer
	monitor *Monitor
	queries map[NodeID]*monitor.QueryStatus
	cursors []*monitor.QueryStatus
}

// Look reads the meters of all the queries that a role may inspect.
func (m *Monitor) Look(viewer sysview.Viewer) (*View, error) {
	if err := viewer.CheckViews("aurora.queries"); err != nil {
		return nil, err
	}
	statuses := viewer.Queries()
	v := &View{Viewer: viewer, monitor: m, queries: make(map[NodeID]*monitor.QueryStatus, len(statuses))}
	for i := range statuses {
		switch q := &statuses[i]; {
		case q.Graph == nil:
		case q.Relation != nil:
			v.queries[relationID(q.Relation.ID)] = q
		default:
			if _, hidden := m.hidden.Load(q.PID); !hidden {
				v.queries[cursorID(q.ID)], v.cursors = q, append(v.cursors, q)
			}
		}
	}
	return v, nil
}

// relations lists those that are nodes.
func (v *View) relations() []*catalog.Relation {
	return slices.DeleteFunc(v.Catalog.All(), func(r *catalog.Relation) bool { return !v.shows(r) })
}

func (v *View) shows(r *catalog.Relation) bool {
	return r != nil && !r.IsTemporary() && v.Catalog.MayInspect(v.Role, r)
}

// relation finds the relation of a node, or gives nil.
func (v *View) relation(node NodeID) *catalog.Relation {
	id, _ := strconv.ParseUint(string(node[min(1, len(node)):]), 10, 64)
	if r := v.Catalog.ByID(id); relationID(id) == node && v.shows(r) && r.IsInNetwork() {
		return r
	}
	return nil
}

// version changes whenever the shape may have.
func (v *View) version() string {
	hash := fnv.New64a()
	fmt.Fprint(hash, v.monitor.generationOf(v.Catalog), v.Role)
	for _, cursor := range v.cursors {
		fmt.Fprint(hash, " ", cursor.ID)
	}
	return strconv.FormatUint(hash.Sum64(), 36)
}

func (m *Monitor) generationOf(snapshot *catalog.Snapshot) int64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.catalog != snapshot {
		m.catalog, m.generation = snapshot, m.generation+1
	}
	return m.generation
}
