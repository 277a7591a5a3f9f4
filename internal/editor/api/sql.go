package api

import (
	"context"

	"aurora-sql/internal/backend/session"
	"aurora-sql/internal/backend/session/transaction"
	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/editor/network"
)

// How many rows from the past /rows starts with.
const (
	defaultRecent = 100
	maxRecent     = 10_000
)

func (s *service) sql(r *request) (any, error) {
	var given struct {
		SQL        string            `json:"sql"`
		Parameters []*string         `json:"parameters"`
		Settings   map[string]string `json:"settings"`
	}
	if err := r.decode(largeBody, &given); err != nil {
		return nil, err
	}
	client := &lines{noticeCollector: noticeCollector{text: given.SQL}, w: r.w}
	return s.stream(r, client, given.Settings, func(ctx context.Context, opened *session.Session, _ int32) (err error) {
		if len(given.Parameters) > 0 {
			err = runWithParameters(ctx, opened, client, given.SQL, given.Parameters)
		} else {
			err = opened.Query(ctx, given.SQL)
		}
		if err == nil && opened.Status() != transaction.Idle {
			return sqlerr.New(sqlerr.ActiveTransaction, "the statements end inside a transaction, which is rolled back").
				WithHint("Each request has a session of its own. Put COMMIT in the same one.")
		}
		return err
	})
}

func runWithParameters(ctx context.Context, opened *session.Session, client *lines, sql string, parameters []*string) error {
	binding := session.Binding{Parameters: make([][]byte, len(parameters)), BinaryParameters: make([]bool, len(parameters))}
	for i, value := range parameters {
		if value != nil {
			binding.Parameters[i] = append([]byte{}, *value...)
		}
	}
	if err := opened.Parse(ctx, "", sql, nil); err != nil {
		return err
	}
	if err := opened.Bind(ctx, binding); err != nil {
		return err
	}
	columns, err := opened.DescribePortal("")
	if err != nil {
		return err
	}
	if columns != nil {
		if err := client.Describe(columns); err != nil {
			return err
		}
	}
	// The statement is not complete until its commit is.
	return client.completeAfter(func() error {
		if err := opened.Execute(ctx, "", 0); err != nil {
			return err
		}
		return opened.Sync(ctx)
	})
}

func (s *service) rows(r *request) (any, error) {
	given := struct {
		network.Place
		Recent   int               `json:"recent"`
		Settings map[string]string `json:"settings"`
	}{Recent: defaultRecent}
	if err := r.decode(smallBody, &given); err != nil {
		return nil, err
	}
	if given.Recent < 0 || given.Recent > maxRecent {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, `"recent" must be from 0 to %d`, maxRecent)
	}
	view, err := s.monitor.Look(s.viewer(r))
	if err != nil {
		return nil, err
	}
	tap, err := view.Tap(given.Place, int64(given.Recent))
	if err != nil {
		return nil, err
	}
	client := &lines{w: r.w, backlog: &backlog{limit: given.Recent}}
	return s.stream(r, client, given.Settings, func(ctx context.Context, opened *session.Session, pid int32) error {
		defer s.monitor.Hide(pid)()
		ctx, stop := context.WithCancelCause(ctx)
		defer stop(nil)
		defer s.watch(stop, func() error { return tap.Check(s.db.Catalog()) })()
		return opened.Follow(ctx, tap.Tap)
	})
}
