package mirror

import (
	"context"
	"errors"
	"strings"
	"time"

	"aurora-sql/internal/base/clock"

	"aurora-sql/internal/base/lists"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
)

// setback is a table that has to be stopped, or else copied again.
type setback struct {
	table  *table
	stop   *sqlerr.Error
	reason string // for copying it
}

// setbacks is the error that ends an attempt, so that another can start from what has been committed. It may be empty.
type setbacks []setback

func (setbacks) Error() string { return "the mirrors have to be brought back in step" }

func stopping(t *table, cause *sqlerr.Error) error { return setbacks{{table: t, stop: cause}} }
func recopying(t *table, reason string) error      { return setbacks{{table: t, reason: reason}} }

// attempt is the source's work from one setback to the next.
type attempt struct {
	driver.Intake
	control *session // for all but copying and streaming
	tables  []*table
	saved   place
}

func run(ctx context.Context, in driver.Intake) error {
	control, err := open(ctx, in.Spec(), ordinary)
	if err != nil {
		return err
	}
	defer control.close()
	for {
		a, began := &attempt{Intake: in, control: control}, in.Clock().Now()
		err := a.run(ctx)
		if diverged, ok := errors.AsType[driver.Diverged](err); ok {
			err = recopying(a.having(func(t *table) bool { return t.ID == diverged.Table.ID })[0], diverged.Error())
		}
		if all, ok := errors.AsType[setbacks](err); ok {
			err = a.record(all)
		}
		if sqlerr.Is(err, sqlerr.OutOfMemory) {
			rest(ctx, in, err, in.Clock().Now().Sub(began))
		}
		if err != nil {
			return err
		}
	}
}

// rest spares PostgreSQL from reading, over and over, a table that there is no room for.
func rest(ctx context.Context, in driver.Intake, cause error, worked time.Duration) {
	in.Begin() // frees the batch that failed
	in.Outage(cause)
	_ = clock.Sleep(ctx, in.Clock(), min(10*worked, time.Minute)) // the caller returns in either case
}

func (a *attempt) having(test func(*table) bool) []*table { return lists.Filter(a.tables, test) }

// run does not return until something goes wrong.
func (a *attempt) run(ctx context.Context) (err error) {
	if a.tables, err = loadTables(a); err != nil {
		return err
	}
	stopped, live := lists.Partition(a.tables, (*table).isStopped)
	a.Warn(summary(stopped))
	// This comes before the audit, which would stop every table if the dsn led to the wrong database.
	if len(a.having((*table).follows)) > 0 {
		saved, err := driver.Load[place](a, placeRecord)
		if err != nil {
			return err
		} else if saved == nil {
			return sqlerr.New(sqlerr.DataCorrupted, "the source's place in the WAL is missing")
		}
		a.saved = *saved
		if err := a.control.checkContinuity(ctx, a.Spec().Name, a.saved); err != nil {
			return err
		}
	}
	if _, err := a.control.audit(ctx, live); err != nil {
		return err
	}
	if a.control.publishes {
		if err := a.control.unpublishOthers(ctx, live); err != nil {
			return err
		}
	}
	if len(live) == 0 { // the slot would only hold on to WAL
		if _, err := a.control.dropSlot(ctx); err != nil {
			return err
		}
		return summary(stopped)
	}
	if pending := a.having((*table).isPending); len(pending) > 0 {
		if err := a.copyTables(ctx, pending); err != nil {
			return err
		}
	}
	return a.newFollower(a.Begin(), never).follow(ctx)
}

// record commits the tables' new states, and discards whatever else had been done since the last commit.
func (a *attempt) record(all setbacks) error {
	batch := a.Begin()
	for _, s := range all {
		t := s.table
		if t.Baseline = nil; s.stop == nil {
			a.Logger().Info("a table is to be copied again", "table", t.Name, "reason", s.reason)
		} else {
			stale := sqlerr.New(s.stop.Code, `table "%s" is no longer mirrored: %s`, t.Name, s.stop.Message).
				WithHint("%s", strings.TrimSpace(s.stop.Hint+" To copy it afresh, as it then is, run ALTER SOURCE "+quote(a.Spec().Name)+" REFRESH TABLE "+quote(t.Name)+"."))
			t.Stopped = &cause{stale.Code, stale.Message, stale.Hint}
			if err := batch.SetStale(t.Relation, stale); err != nil {
				return err
			}
		}
		if err := t.save(batch); err != nil {
			return err
		}
	}
	return batch.Commit()
}

// summary gives the causes of the stopped tables, with the way on for the first, or nil if there are none.
func summary(stopped []*table) error {
	if len(stopped) == 0 {
		return nil
	}
	messages := lists.Map(stopped, func(t *table) string { return t.Stopped.Message })
	return sqlerr.New(stopped[0].Stopped.Code, "%s", strings.Join(messages, "; ")).WithHint("%s", stopped[0].Stopped.Hint)
}
