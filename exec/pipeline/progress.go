package pipeline

import (
	"sync/atomic"

	"aurora-sql/internal/storage/commitlog"
)

// notReplaying is the presentAt of a pipeline that has caught up, or has nothing to replay.
const notReplaying = -1

// Moment is when a query began. Where the query starts reading follows from it, so a persistent query
// finds the same place after every restart.
type Moment struct {
	Position int64 // the newest at that time
	Time     int64 // by the clock
	Contents int64 // the position at which it reads tables whole, before it follows their changes
}

// Progress is where a pipeline stands in the log.
type Progress struct {
	began Moment
	// Commits before sendFrom only fill the boxes: the pipeline is silent, and what reaches the gate is dropped.
	sendFrom int64
	silent   bool
	// outputFrom is Start.OutputFrom. It is 0 for a cursor.
	outputFrom int64
	// presentAt is the position at which the boxes have caught up with the start of the query.
	presentAt int64

	stamp    commitlog.Stamp // of the train being pushed, or of the last one
	inCommit bool
	limit    int64 // the greatest that Step has been given

	// Other goroutines use these.
	done   atomic.Int64
	wanted atomic.Int64 // a position that the pipeline must reach before it sleeps
}

// Began is the moment at which the query began.
func (p *Progress) Began() Moment { return p.began }

// SendFrom is the first position whose results are sent.
func (p *Progress) SendFrom() int64 { return p.sendFrom }

// Done is the position up to which all input has been processed. Any goroutine may call it.
func (p *Progress) Done() int64 { return p.done.Load() }

// InCommit reports whether more trains of the last train's commit may come.
func (p *Progress) InCommit() bool { return p.inCommit }

// IsReplaying reports whether the boxes have yet to catch up with the moment at which the query began.
func (p *Progress) IsReplaying() bool { return p.presentAt != notReplaying }

func (p *Progress) begin(start Start) {
	if p.began, p.outputFrom, p.sendFrom = start.Moment, start.OutputFrom, start.SendFrom; start.PresentAt > 0 {
		p.presentAt = start.PresentAt
	}
}

// countsRejects is false while the pipeline only fills its boxes with what came before its output began.
func (p *Progress) countsRejects() bool {
	if p.outputFrom > 0 {
		return p.stamp.Position >= p.outputFrom
	}
	return !p.silent
}

// enter is called before each train of a commit.
func (p *Progress) enter(stamp commitlog.Stamp) {
	p.stamp, p.silent, p.inCommit = stamp, stamp.Position < p.sendFrom, true
}

// complete is called once the results of the commits up to a position have been sent.
func (p *Progress) complete(position int64) {
	p.inCommit = false
	p.done.Store(max(position, p.done.Load()))
}

// endReplay marks the boxes as caught up. If no train has brought the stamp to position presentAt, the stamp
// gets that position and the given time.
func (p *Progress) endReplay(now int64) {
	if p.presentAt > p.stamp.Position {
		p.stamp.Position, p.stamp.Time = p.presentAt, now
	}
	p.presentAt, p.silent = notReplaying, p.stamp.Position < p.sendFrom
}

// demand raises the position that the pipeline must reach before it sleeps.
func (p *Progress) demand(position int64) {
	for wanted := p.wanted.Load(); wanted < position && !p.wanted.CompareAndSwap(wanted, position); {
		wanted = p.wanted.Load()
	}
}

// isAwaited reports whether somebody waits for the pipeline to get further.
func (p *Progress) isAwaited() bool { return p.done.Load() < p.wanted.Load() }
