package sink

import (
	"context"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/connector/driver"
)

// startRecord has the mark at which the sink began.
const startRecord = "start"

// resume creates what the target lacks, and has reading go on from the mark that the target has, which it gives.
func (t *target) resume(ctx context.Context, out driver.Outflow) (driver.Mark, error) {
	start, err := rememberStart(out)
	if err == nil {
		err = t.takeOver(ctx, out)
	}
	if err != nil {
		return driver.Mark{}, err
	}
	stored, err := t.readMark(ctx, t.opening())
	switch {
	case err != nil:
	case stored == nil:
		stored, err = &start, t.beginAfresh(ctx, out, start)
	case !t.exists():
		err = sqlerr.New(sqlerr.UndefinedTable, "table %s no longer exists in PostgreSQL", t.shown()).
			WithHint("Create it to have the sink go on from where it stopped. To fill it from the beginning, drop the sink and create it again.")
	default:
		err = out.Seek(*stored)
	}
	if err == nil {
		err = t.commitMark(ctx, *stored)
	}
	if err != nil {
		return driver.Mark{}, err
	}
	return *stored, out.Commit(*stored, nil)
}

func rememberStart(out driver.Outflow) (driver.Mark, error) {
	if start, err := driver.Load[driver.Mark](out, startRecord); err != nil {
		return driver.Mark{}, err
	} else if start != nil {
		return *start, nil
	}
	return out.Delivered(), driver.DeliverWith(out, out.Delivered(), startRecord, out.Delivered())
}

// takeOver makes sure that there is a table of progress, and that no earlier session stands in the way.
func (t *target) takeOver(ctx context.Context, out driver.Outflow) error {
	if err := t.check(ctx); err != nil {
		return err
	}
	if t.progressOID == "" {
		if err := t.createProgress(ctx); err != nil {
			return err
		}
		return t.locate(ctx)
	}
	// A copy of this server that the target has left behind fails here, before it can disturb the one that is writing.
	stored, err := t.readMark(ctx, "")
	if err == nil && stored != nil {
		err = out.Seek(*stored)
	}
	if err != nil {
		return err
	}
	return t.endAbandoned(ctx)
}

// beginAfresh readies a target that has no mark. If it once had, it may have been restored to a time before the sink. But it
// may only have lost the mark, so the rows are sent again only to an empty table.
func (t *target) beginAfresh(ctx context.Context, out driver.Outflow, start driver.Mark) error {
	if t.exists() && out.Delivered() != start {
		if isEmpty, _, err := t.isEmpty(ctx); err != nil {
			return err
		} else if !isEmpty {
			return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "%s has lost the sink's position, so it is not known which rows table %s has", t.shownIn(progressTable), t.shown()).
				WithHint("Empty that table, and the sink fills it again. Or drop the sink, and create it again with SINCE NOW.")
		}
	}
	if err := out.Seek(start); err != nil || t.exists() {
		return err
	}
	return t.createTable(ctx)
}
