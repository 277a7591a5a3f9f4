package api

import (
	"cmp"
	"errors"
	"strconv"

	"aurora-sql/internal/base/sqlerr"
	"aurora-sql/internal/editor/drafts"
	"aurora-sql/internal/editor/drawing"
)

func (s *service) desk(r *request) drafts.Desk {
	return drafts.Desk{Database: s.db, Clock: s.Sessions.Clock, Who: r.caller.Identity}
}

func (r *request) id() drafts.Number { return drafts.Number(r.PathValue("id")) }

func (s *service) listDrafts(r *request) (any, error) {
	list, err := s.desk(r).List()
	return object{"drafts": list}, err
}

func (s *service) createDraft(r *request) (any, error) {
	var given struct {
		Name string `json:"name"`
		drawing.Drawing
	}
	if err := r.decode(largeBody, &given); err != nil {
		return nil, err
	}
	draft, err := s.desk(r).Create(given.Name, given.Drawing)
	return created{draft}, err
}

func (s *service) getDraft(r *request) (any, error) {
	given, err := r.parameters("contents")
	if err != nil {
		return nil, err
	}
	contents, err := strconv.ParseBool(cmp.Or(given.Get("contents"), "true"))
	if err != nil {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, `"contents" must be true or false`)
	}
	return s.desk(r).Get(r.id(), contents)
}

func (s *service) renameDraft(r *request) (any, error) {
	var given struct {
		Name string `json:"name"`
	}
	if err := r.decode(smallBody, &given); err != nil {
		return nil, err
	}
	return s.desk(r).Rename(r.id(), given.Name)
}

func (s *service) deleteDraft(r *request) (any, error) { return nil, s.desk(r).Delete(r.id()) }

func (s *service) getSheet(r *request) (any, error) {
	return s.desk(r).Sheet(r.id(), r.PathValue("sheet"))
}

func (s *service) saveSheets(r *request) (any, error) {
	var given drafts.Save
	if err := r.decode(largeBody, &given); err != nil {
		return nil, err
	}
	draft, err := s.desk(r).Save(r.id(), given)
	if stale, ok := errors.AsType[*drafts.Stale](err); ok {
		return nil, &failure{Fault: describe(sqlerr.From(stale), ""), Conflicts: stale.Conflicts}
	}
	return draft, err
}

func (s *service) shareSheet(r *request) (any, error) {
	var given drafts.Sharing
	if err := r.decode(smallBody, &given); err != nil {
		return nil, err
	}
	return s.desk(r).Share(r.id(), r.PathValue("sheet"), given)
}

func (s *service) getLayout(r *request) (any, error) { return s.desk(r).Layout(r.PathValue("name")) }

func (s *service) putLayout(r *request) (any, error) {
	var given drafts.Layout
	if err := r.decode(largeBody, &given); err != nil {
		return nil, err
	}
	return nil, s.desk(r).PutLayout(r.PathValue("name"), given)
}

func (s *service) deleteLayout(r *request) (any, error) {
	return nil, s.desk(r).PutLayout(r.PathValue("name"), nil)
}

func (s *service) palette(r *request) (any, error) {
	items, err := s.desk(r).Palette()
	return object{"items": items}, err
}

func (s *service) putItem(r *request) (any, error) {
	var given drafts.Template
	if err := r.decode(largeBody, &given); err != nil {
		return nil, err
	}
	item, err := s.desk(r).PutItem(r.id(), given)
	if r.id() == "" {
		return created{item}, err
	}
	return item, err
}

func (s *service) deleteItem(r *request) (any, error) { return nil, s.desk(r).DeleteItem(r.id()) }
