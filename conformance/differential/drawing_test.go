package differential

import (
	"strings"
	"testing"

	"aurora-sql/internal/editor/drawing/drawingtest"
)

func TestRedrawn(t *testing.T) {
	var tally drawingtest.Tally
	askingPostgres(t, *queryCount/3, setup{drawn: &tally})
	t.Log(&tally)
}

// redraw takes the query to boxes and back, if the trial is of that.
func (w *watcher) redraw() (err error) {
	tally, closing := w.run.drawn, ""
	if tally == nil {
		return nil
	}
	if w.changes {
		closing = "\nEMIT CHANGES"
	}
	w.sent, err = drawingtest.Redraw(w.run.subject.server.HTTPAddr(), w.sent+closing, tally, tally)
	w.sent = strings.TrimSuffix(w.sent, closing)
	return err
}
